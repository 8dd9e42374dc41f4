"""The command line: a table of subcommands, each a module that is loaded on use."""

import os
import sys

from sift.errors import SiftError

# Name: the module and the click command in it.
COMMANDS = {
    "init": "sift_hooks.cli:init",
    "doctor": "sift_hooks.cli:doctor",
    "run": "sift.cli.wrappers:run",
    "proxy": "sift.cli.wrappers:proxy",
    "compact": "sift.cli.compact:compact",
    "pipe": "sift.cli.compact:pipe",
    "read": "sift.cli.compact:read",
    "filter": "sift.cli.compact:filter_",
    "restore": "sift.cli.compact:restore",
    "json": "sift.cli.views:json_",
    "summary": "sift.cli.views:summary",
    "err": "sift.cli.views:err",
    "test": "sift.cli.views:test",
    "discover": "sift.cli.discover:discover",
    "ccusage": "sift.cli.ccusage:ccusage",
    "semantic": "sift.cli.semantic:semantic",
    "recall": "sift.cli.recall:recall",
    "gain": "sift.cli.gain:gain",
    "config": "sift.cli.config:config",
    "rewrite": "sift_hooks.cli:rewrite",
    "hook": "sift_hooks.cli:hook",
    "completion": "sift.cli.app:completion",
    "help": "sift.cli.app:help_",
}
_HOOK = "sift_hooks.hook"  # Hosts call this for every tool, so it too does without click.


def main() -> None:
    if sys.platform == "win32":
        import msvcrt

        for stream in (sys.stdin, sys.stdout, sys.stderr):
            if stream is not None:
                msvcrt.setmode(stream.fileno(), os.O_BINARY)
    try:
        status = _dispatch(sys.argv[1:])
    except KeyboardInterrupt:
        status = -2
    except Exception as error:
        status = _report(error)
    if status < 0 and sys.platform != "win32":
        from sift.runner.signals import die_of

        die_of(-status)
    status = 128 - status if status < 0 else status
    # Everything is flushed, and tearing the interpreter down would take longer than most of sift.
    os._exit(status if status < 1 << 31 else status - (1 << 32))


def _dispatch(words: list[str]) -> int:
    if words[:1] == ["hook"] and words[1:2] not in (["-h"], ["--help"]):
        __import__(_HOOK)
        return int(sys.modules[_HOOK].main(words[1:]))
    status = _run_directly(words)
    if status is not None:
        return status
    from sift.cli import app

    return app.main(words)


def _run_directly(words: list[str]) -> int | None:
    """Run a well-formed `run`, `proxy` or shorthand without loading click. None for all else."""
    name, *argv = words or ["-"]
    flags: dict[str, str] = {"--raw": ""} if name == "proxy" else {}
    if name in ("run", "proxy"):
        while argv and argv[0].startswith("-") and (flag := argv.pop(0)) != "--":
            if name == "run" and flag in ("--capture", "--raw"):
                flags[flag] = ""
            elif name == "run" and argv and flag.partition("=")[0] == "--max-tokens":
                flags["--max-tokens"] = flag.partition("=")[2] if "=" in flag else argv.pop(0)
            else:
                return None
    elif name != "--":
        argv = [] if name in COMMANDS or name.startswith("-") else words
    if not argv:
        return None
    from sift import runner
    from sift.state.config import MIN_BUDGET

    limit = flags.get("--max-tokens")
    if limit is not None and not (limit.isdecimal() and int(limit) >= MIN_BUDGET):
        return None
    return runner.run(
        argv,
        capture="--capture" in flags,
        raw="--raw" in flags,
        max_tokens=int(limit) if limit else None,
    )


def _report(error: Exception) -> int:
    from sift.runner.hold import Outlet, is_closed_pipe

    if isinstance(error, SiftError):
        message = str(error)
    elif isinstance(error, OSError):
        if is_closed_pipe(error) and error.filename is None:
            return 0
        message = f"{error.filename}: {error.strerror}" if error.filename else str(error)
    else:
        message = f"internal error: {error!r}"
    Outlet().write(2, f"sift: {' '.join(message.splitlines())}\n".encode(errors="replace"))
    return error.status if isinstance(error, SiftError) else 1
