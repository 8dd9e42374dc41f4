"""The `edit` tool."""

import difflib
import heapq
import re

from rift.errors import Blocked, ToolError
from rift.extensions.common import files
from rift.runtime.changes import Change
from rift.runtime.extension import Registrar
from rift.runtime.tools import Tool, ToolContext, schema

_SHOWN_LINES = 30


def setup(rig: Registrar) -> None:
    parameters = schema(path=str, old_string=str, new_string=str, replace_all_=bool)
    description = "Replace exact text, which must occur once in the file."
    rig.tool(Tool("edit", description, edit, parameters, "edit", "path", True))


def edit(
    context: ToolContext, path: str, old_string: str, new_string: str, replace_all: bool = False
) -> Change:
    if not context.runtime.gate.may_read(context.path(path), context.runtime):
        raise Blocked(f"The user's rules do not let you read {path}.")  # A miss would quote it.
    text = files.existing_text(context, path)
    old, new = (each.replace("\r\n", "\n") for each in (old_string, new_string))
    if old == new or (not old and text):
        raise ToolError("old_string must be text from the file, and new_string must differ.")
    pattern = re.compile("\r?\n".join(map(re.escape, old.split("\n"))))
    if not (starts := [found.start() for found in pattern.finditer(text)]):
        raise ToolError(f"old_string is not in {path}.{_nearest(text, old, context)}", "no_match")
    if len(starts) > 1 and not replace_all:
        places = ", ".join(str(text.count("\n", 0, at) + 1) for at in starts[:10])
        advice = "Add the lines around it, or set replace_all."
        raise ToolError(f"old_string occurs {len(starts)} times, at lines {places}. {advice}")

    def replacement(found: re.Match[str]) -> str:
        end = text.find("\n", found.start())
        end = end if end >= 0 else text.rfind("\n")
        return new.replace("\n", "\r\n") if end > 0 and text[end - 1] == "\r" else new

    return Change(context.path(path), text, pattern.sub(replacement, text))


def _nearest(text: str, old: str, context: ToolContext) -> str:
    lines, wanted = text.replace("\r\n", "\n").split("\n"), old.strip("\n").split("\n")
    anchor = max(range(len(wanted)), key=lambda at: len(wanted[at].strip()))
    words = set(re.findall(r"\w+", wanted[anchor]))

    def likeness(start: int) -> float:
        sides = (lines[start : start + len(wanted)], wanted)
        was, asked = (" ".join(" ".join(side).split())[:1000] for side in sides)
        return difflib.SequenceMatcher(None, was, asked, autojunk=False).ratio()

    def shared(at: int) -> int:
        context.cancel_flag.check()
        return len(words.intersection(re.findall(r"\w+", lines[at][:1000])))

    likely = heapq.nlargest(20, range(len(lines)), key=shared)
    start = max((max(at - anchor, 0) for at in likely), key=likeness)
    if likeness(start) < 0.4:
        return " Nothing like it is there. Read the file again."
    found = "\n".join(line[:500] for line in lines[start : start + min(len(wanted), _SHOWN_LINES)])
    if re.search("[\udc80-\udcff]", found):
        found += "\n[A ? here is a byte that is not UTF-8. Leave it out of old_string.]"
    return f" The nearest text, from line {start + 1}, is:\n{found}"
