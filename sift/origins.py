"""What a caller says about a result, in the fields of `json-v2`, as the pipeline needs it."""

from sift.pipeline import Origin
from sift.presenters import launchers, routing

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# A host's own search and listing tools print what these do.
_LIKE = {"search": ["rg", "-n"], "listing": ["find"]}
# Another tool, such as an MCP server's, may return source if its name has one of these.
_READS = ("blob", "code", "content", "file", "read", "snippet", "source", "symbol", "view")


def origin_of(fields: "dict[str, Any]") -> Origin:
    route = _route(fields)
    program = launchers.program(fields["argv"][0]) if "argv" in fields else route.program
    # Something with spaces or quotes in it may be a whole line, arguments and all.
    is_name = program and all(char.isalnum() or char in "+-._" for char in program)
    label: str = program if is_name else fields.get("tool", fields.get("kind", "command"))
    origin = Origin(route, label, fields.get("source"), fields.get("cwd", "."))
    origin.tool = fields.get("tool")
    origin.sees = fields.get("sees")
    origin.untouched = fields.get("untouched", False)
    origin.recalls = "sift recall" in fields.get("command", " ".join(fields.get("argv", ())))
    origin.max_tokens = fields.get("max_tokens")
    origin.exit_code = fields.get("exit_code")
    origin.complete = fields.get("complete", True)
    return origin


def _route(fields: "dict[str, Any]") -> routing.Route:
    kind = fields.get("kind", "command")
    if kind == "file":
        return routing.Route(files=[fields["path"]] if "path" in fields else [])
    if "argv" in fields or "command" in fields:
        argv = fields.get("argv")
        route = routing.of_argv(argv) if argv else routing.of_line(fields["command"])
        route.files = [] if kind == "search" else route.files
        return route
    if kind in _LIKE:
        route = routing.of_argv(_LIKE[kind])
        route.programs = []  # No such program ran.
        return route
    tool = fields.get("tool", "").lower().rpartition("__")[2]
    reads = kind == "other" and any(word in tool for word in _READS)
    return routing.Route(files=[] if reads else None)
