"""The `write` tool."""

from rift.runtime import changes
from rift.runtime.changes import Change
from rift.runtime.extension import Registrar
from rift.runtime.tools import Tool, ToolContext, schema


def setup(rig: Registrar) -> None:
    parameters = schema(path=str, content=str)
    rig.tool(Tool("write", "Create or replace a file.", write, parameters, "write", "path", True))


def write(context: ToolContext, path: str, content: str) -> Change:
    old = changes.read_text(context.path(path))
    if old and "\n" in old:
        end = "\r\n" if old.count("\r\n") * 2 > old.count("\n") else "\n"
        content = content.replace("\r\n", "\n").replace("\n", end)
    if old is not None:
        content = content.removeprefix("\ufeff")  # The file keeps its own, if it has one.
    return Change(context.path(path), old, content)
