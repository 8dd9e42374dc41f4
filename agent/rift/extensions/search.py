"""The `grep`, `ls` and `glob` tools."""

import os
from collections.abc import Iterable, Iterator
from itertools import islice

from rift.errors import ToolError
from rift.extensions.common import files
from rift.runtime import changes
from rift.runtime.extension import Registrar
from rift.runtime.tools import Result, Tool, ToolContext, schema

MOST_LINES = 1000
_WIDTH = 300
_SECONDS_A_LINE = 0.15


def setup(rig: Registrar) -> None:
    both = schema(pattern=str, path_=str)
    rig.tool(Tool("grep", "Search file contents for a regex.", grep, both, "read", "path"))
    rig.tool(Tool("ls", "List a directory.", ls, schema(path_=str), "read", "path"))
    rig.tool(Tool("glob", "Find files, as by **/*.py.", glob, both, "read", "path"))


def _walk(context: ToolContext, path: str, *, deep: bool = True) -> Iterator[str]:
    from rift.extensions.common.walk import walk

    if not os.path.exists(context.path(path)):
        raise files.missing(context, path)
    return walk(context, context.path(path), deep=deep)


def _listed(lines: Iterable[str], kind: str) -> Result:
    found = list(islice(lines, MOST_LINES + 1))
    note = f"[Stopped at {MOST_LINES} lines. Narrow it.]" * (len(found) > MOST_LINES)
    text = "".join(f"{line}\n" for line in found[:MOST_LINES])
    return Result(text or "Nothing found.", note=note, origin={"kind": kind})


def grep(context: ToolContext, pattern: str, path: str = ".") -> Result:
    import regex  # Unlike `re`, it can give up on a pattern that backtracks for ever.

    try:
        search = regex.compile(pattern).search
    except regex.error:  # As for `main(`, which is meant as it stands.
        search = regex.compile(regex.escape(pattern)).search

    def hits() -> Iterator[str]:
        for name in _walk(context, path):
            try:
                lines = (changes.read_text(name) or "").replace("\r\n", "\n").split("\n")
            except (ToolError, OSError):
                if os.path.isfile(context.path(path)):
                    raise  # It was asked for by name.
                continue
            for number, line in enumerate(lines, 1):
                context.cancel_flag.check()
                if found := search(line, timeout=_SECONDS_A_LINE):
                    start = max(found.start() - 100, 0) if len(line) > _WIDTH else 0
                    part = "…" * bool(start) + line[start:][:_WIDTH]
                    part += "…" * (len(line) > start + _WIDTH)
                    yield f"{files.shown(context, name)}:{number}:{part}"

    try:
        return _listed(hits(), "search")
    except TimeoutError:
        raise ToolError("This pattern is too slow. Simplify it.") from None


def ls(context: ToolContext, path: str = ".") -> Result:
    found = _walk(context, path, deep=False)
    return _listed(
        (os.path.basename(p.rstrip("/")) + "/" * p.endswith("/") for p in found), "other"
    )


def glob(context: ToolContext, pattern: str, path: str = ".") -> Result:
    from wcmatch.glob import BRACE, DOTGLOB, GLOBSTAR, MATCHBASE, compile

    top = os.path.join(os.path.normpath(context.path(path)), "")
    pattern = pattern.removeprefix(top).removeprefix("./")
    wanted = compile(pattern, flags=GLOBSTAR | DOTGLOB | BRACE | MATCHBASE)
    found = (each for each in _walk(context, path) if wanted.match(each.removeprefix(top)))
    return _listed((files.shown(context, each) for each in found), "listing")
