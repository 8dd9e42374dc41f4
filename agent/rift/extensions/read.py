"""The `read` tool."""

from rift.errors import ToolError
from rift.extensions.common import files, syntax
from rift.runtime import estimate
from rift.runtime.extension import Registrar
from rift.runtime.tools import Result, Tool, ToolContext, schema

LONG = 500  # Lines, past which a source file that is asked for whole gives its outline.
MAX_LINE = 2000
_LAST = 20
MOST_TOKENS = 12_000


def setup(rig: Registrar) -> None:
    parameters = schema(path=str, offset_=int, limit_=int)
    description = "Read a file: `limit` lines from line `offset`."
    rig.tool(Tool("read", description, read, parameters, "read", "path"))


def read(context: ToolContext, path: str, offset: int = 0, limit: int = 0) -> Result:
    if picture := files.image(context.path(path)):
        if context.runtime.models.describe(context.cancel_flag).vision is False:
            raise ToolError("This model cannot see images.")
        return Result(f"The image {path} follows.", images=(picture,))
    text = files.existing_text(context, path).replace("\r\n", "\n")
    lines, is_whole = text.removesuffix("\n").split("\n"), offset <= 0 and limit <= 0
    if is_whole and len(lines) > LONG and (outline := syntax.outline(path, text)):
        note = f"[Outline of {len(lines)} lines. Read what you need, with offset and limit.]"
        return Result(outline, note=note, origin={"kind": "file"})
    # Past the end, the last lines are of more use than an error, which small models only repeat.
    start = max(offset if offset <= len(lines) else len(lines) - _LAST + 1, 1)
    page: list[str] = []
    room = min(context.runtime.models.window // 4, MOST_TOKENS)
    for line in lines[start - 1 :][: limit if limit > 0 else None]:
        if len(line) > MAX_LINE:
            line = f"{line[:MAX_LINE]}[{len(line) - MAX_LINE} more characters]"
        if (room := room - estimate.text(line) - 1) < 0 and page:
            break
        page.append(line)
    end = start + len(page) - 1
    note = f"[Lines {start}-{end} of {len(lines)}]" * (max(offset, len(lines)) > len(page))
    # With its path, sift may encode a log or a table. A range is always exact, for an edit.
    origin = {"kind": "file", "path": path} if is_whole else {"kind": "file"}
    return Result("\n".join(page) or "(empty file)", note=note, origin=origin)
