"""grep, rg, ag and git grep: each file is named once, over its hits. Their text is untouched."""

import re
from itertools import groupby

from sift.codecs.segments import shared_prefix, split_after
from sift.presenters import Declined, Output
from sift.presenters.tools import paths

_HIT = re.compile(r"((?:[A-Za-z]:(?=\\))?[^\s:]+):(\d+:)?")
_EXACT = ("--json", "--vimgrep", "--null", "--null-data", "--no-filename", "--heading", "--help")
_NAMES = ("--files", "--files-with-matches", "--files-without-match", "--name-only")
_MANY_FILES = 8


def present(output: Output) -> list[str]:
    output.decline_for(*_EXACT)
    is_rg = output.argv[0] == "rg"
    if output.has_letter("0zZI" if is_rg else "hzZ"):
        raise Declined
    if output.has_flag(*_NAMES) or output.has_letter("l" if is_rg else "lL"):
        return paths.present(output)
    first, *others = output.streams
    lines = split_after(first, "\n")
    hits = [hit for line in lines if (hit := _HIT.match(line)) and _is_path(hit[1], output)]
    numbered = output.has_letter("n") or output.has_flag("--line-number") or output.argv[0] == "ag"
    names = dict.fromkeys(hit[1] for hit in hits if hit[2] or not numbered)
    rows = [_row(line, names) for line in lines if not (numbered and names and line == "--\n")]
    root = shared_prefix(min(names), max(names), False) if len(names) >= _MANY_FILES else ""
    root = root[: root.rfind("/") + 1] if root.count("/") > 1 else ""
    shown = [f"[paths are under {root}]\n"] if root else []
    for name, same in groupby(rows, key=lambda row: row[0]):
        texts = [text for _, text in same]
        if not name or len(texts) == 1:
            shown += (name.removeprefix(root) + text for text in texts)
        else:  # Without a number, the separator is all that tells a hit from a heading.
            shown += [f"{name.removeprefix(root)}\n", *(text[numbered:] for text in texts)]
    return ["".join(shown), *others]


def _is_path(name: str, output: Output) -> bool:
    """With one file to search there are no names, and a colon is part of the text."""
    if output.argv[0] == "git":
        return not name.isdigit()
    operands = [word for word in output.argv[1:] if not word.startswith("-")]
    if name in operands or any(name.startswith(word.rstrip("/") + "/") for word in operands):
        return True
    looks_like_one = bool(re.search(r"/|\.[A-Za-z]\w*$", name))
    one_file = (
        operands[1:] and re.search(r"\w\.\w+$", operands[-1]) and "*" not in "".join(operands)
    )
    return looks_like_one and not one_file


def _row(line: str, names: dict[str, None]) -> tuple[str, str]:
    """The file that a line names, and the rest of it from the separator on."""
    name = line.partition(":")[0] if line[1:3] != ":\\" else line[: line.find(":", 2)]
    if name not in names:  # A line of context has dashes, and so may the name.
        dashes = [dash.start() for dash in re.finditer("-", line[:400])]
        name = next((line[:at] for at in reversed(dashes) if line[:at] in names), "")
    return name, line[len(name) :]
