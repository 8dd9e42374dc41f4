"""What a guided model is asked. Files come first, so that a server's cache keeps them."""

import re
from pathlib import Path

from rift.extensions.guide.project import Piece

NEW_FILE = "a new file"
NO_FILE = "none"
KINDS = {
    "question": "it only asks for information, and nothing is to be changed",
    "edit": "it asks to fix, add, create, set or change something, or says what is wrong or wanted",
    "rename": "it asks to give a function, class, variable or file a new name",
    "command": "it only asks to run a shell command, such as git, ls or rm",
}
WHICH_FILE = (
    "Which file must change? Reply in JSON, with `plan` (one or two sentences: the cause, and the"
    " exact change) and `file`."
)
WHAT_IS_LEFT = (
    "{changed} has been changed, as shown above. Is the request done, or must another file change"
    f' too? Reply in JSON, with `plan` (one sentence) and `file` ("{NO_FILE}" if it is done).'
)
WHICH_TO_READ = (
    "Other files: {paths}\nDo you need to see one of them? Reply in JSON, with `file`"
    f' ("{NO_FILE}" if what is shown is enough).'
)
WHICH_PATH = "What is the path of the new file? Reply in JSON, with `path`."
WHICH_NAMES = "What is renamed? Reply in JSON, with the `old` name and the `new` name."
WHICH_COMMAND = "Which shell command does this? Reply in JSON, with `command`."
ANSWER = "Answer briefly, from what is shown above. Give exact names and values."


def which_kind(request: str, kinds: list[str]) -> str:
    rows = "\n".join(f'- "{kind}": {KINDS[kind]}.' for kind in kinds)
    return (
        f"What kind of request is this? Reply in JSON, with `kind`:\n{rows}\n\nRequest: {request}"
    )


def fenced(text: str, language: str = "") -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`{3,}", text))])
    return f"{fence}{language}\n{text.rstrip()}\n{fence}"


def shown(piece: Piece) -> str:
    return f"File {piece.label}:\n{fenced(piece.text, Path(piece.path).suffix[1:])}"


def rewrite(piece: Piece, is_new: bool) -> str:
    if is_new:
        return f"Write the complete contents of {piece.path}, in one code block. No explanation."
    if piece.is_whole:
        what = f"the complete new contents of {piece.path}"
    else:
        what = f"the new version of this part of {piece.path}"
    ask = f"Write {what}, in one code block. Keep the rest as it is. No explanation."
    return ask if piece.is_whole else f"{shown(piece)}\n\n{ask}"


def write_function(name: str, path: str) -> str:
    return (
        f"Implement `{name}` in {path}, so that the tests pass. Write only that function, in one"
        " code block. No explanation."
    )
