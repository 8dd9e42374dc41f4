"""make, cmake and ninja: progress and echoed compiler commands become a count."""

import re

from sift.presenters import Declined, Output
from sift.presenters.grammars import report

_STEP = (
    r"^\[(?: *\d+%|\d+/\d+)\] (?:Building \w+ object|Linking \w+ |Built target|Generating |"
    r"Scanning ).*\n"
    r"|^(?:Scanning|Consolidate compiler generated) dependencies of target \S+\n"
    r"|^  (?:CC|CXX|LD|AR|CCLD|CXXLD) +\S+\n"
    r"|^-- (?:Detecting \w+ compile|Check for working \w+ compiler: .* - skipped).*\n"
)
_COMPILER = (
    r"^(?:\S*/)?(?:[\w.]+-){0,4}(?:cc|c\+\+|gcc|g\+\+|clang|clang\+\+)(?:-\d+)? .*-[co] .*\n"
)
_SHOW_COMMANDS = ("--dry-run", "--just-print", "--recon", "--verbose", "--trace", "V", "VERBOSE")


def present(output: Output) -> list[str]:
    if output.has_flag(*_SHOW_COMMANDS, "-n", "-p", "-t", "-v", "-d", "-E"):
        raise Declined
    streams = output.streams
    if not any("FAILED: " in text for text in streams):  # ninja prints only a command that failed.
        streams = [_commands(text) for text in streams]
    if not any(": error" in text or ": warning" in text for text in streams):
        streams = report.drop(streams, r"^g?make\[\d+\]: (?:Entering|Leaving) directory '.*'\n")
    return report.omit(streams, _STEP, "build step")


def _commands(text: str) -> str:
    """The first one stays, to show the flags."""
    if not (first := re.search(_COMPILER, text, re.MULTILINE)):
        return text
    return (
        text[: first.end()] + report.omit([text[first.end() :]], _COMPILER, "compiler command")[0]
    )
