"""Any command: colour and cursor codes go, and a line redrawn with CR keeps its last state."""

import re

from sift.presenters import Output

_COLOUR = r"\x1b\[[0-9;:]*[mK]"
_ESCAPES = re.compile(rf"{_COLOUR}|\x1b\[\?25[hl]|\x1b\(B|\x1b\]8;[^\x07\x1b]*(?:\x07|\x1b\\)")
_TO_FIRST_COLUMN = re.compile(r"\x1b\[[01]?G")
_PROGRESS = r"\d|\.\.\.|…|^\W*$"
_TROUBLE = r"(?i)\b(?:error|warning|failed|fatal)\b(?![=:]? ?0\b)"


def present(output: Output) -> list[str]:
    # In a diff or a search hit, a CR belongs to the file.
    redraws = output.argv[:1] not in (["ag"], ["grep"], ["rg"]) and not any(
        "@@ -" in text for text in output.streams
    )
    shown = [_ESCAPES.sub("", _TO_FIRST_COLUMN.sub("\r", text)) for text in output.streams]
    return ["\n".join(map(_last_state, text.split("\n"))) for text in shown] if redraws else shown


def _last_state(line: str) -> str:
    body = line.rstrip("\r")
    if "\r" not in body:
        return line
    *earlier, last = [state for state in body.split("\r") if state.strip()] or [""]
    # States of a spinner or bar differ in a counter. Other text with CRs in it is not a redraw.
    if not all(re.search(_PROGRESS, state) or state[1:] == earlier[0][1:] for state in earlier[1:]):
        return line
    if len(earlier) == 1 and not re.search(_PROGRESS, earlier[0]):
        return line
    trouble = [state for state in earlier if re.search(_TROUBLE, state)]
    return " ".join([*trouble[:1], *trouble[1:][-1:], last.rstrip(" ")])
