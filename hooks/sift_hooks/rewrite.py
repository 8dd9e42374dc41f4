"""Wrap a shell line in `sift run`, in a form that a host's permission rules still see through."""

import os
import sys

from sift import pipeline
from sift.origins import origin_of
from sift.presenters import checks, launchers
from sift.state import config


def executable() -> str:
    """This sift, by the name that the user's shell has for it, which an update keeps."""
    if launchers.program(sys.argv[0]) == "sift" and os.path.isfile(sys.argv[0]):
        return os.path.abspath(sys.argv[0])
    import sysconfig

    return os.path.join(sysconfig.get_path("scripts"), "sift.exe" if os.name == "nt" else "sift")


def inert(line: str, tool: str | None = None) -> str | None:
    """None to leave the line alone. Its first copy never runs; the rules match that one."""
    if not (argv := checks.argv_of(line)):
        return None
    if pipeline.bypass(origin_of({"argv": argv, "tool": tool}), config.load_or_off()):
        return None
    from shlex import quote

    line = line.strip()
    return f"command true || {line}; command {quote(executable())} run -- {line}"
