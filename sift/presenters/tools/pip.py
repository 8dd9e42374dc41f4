"""pip and uv: download chatter becomes a count, and lists of packages share a line."""

import re

from sift.presenters import Output
from sift.presenters.grammars import report
from sift.presenters.tools import columns

_FETCHING = (
    r"^ *(?:Downloading|Downloaded|Using cached|Obtaining dependency information for) \S.*\n"
    r"|^ +[━╸╺-]+ [\d./]+ [kMG]?B.*\n"
)
_STEPS = (
    r"^(?:Collecting|Processing|Installing collected packages:) \S.*\n"
    r"|^  (?:Installing build dependencies|Getting requirements to build|Preparing .*metadata"
    r"|Building (?:wheel|editable) for|Checking if build backend).*(?:started|'done'|\.\.\. done)\n"
    r"|^  (?:Created wheel for|Stored in directory:) .+\n"
)
_PLAIN_LIST = re.compile(r"\APackage Version\n((?:[\w.-]+ \d\S*\n)+)")
_SATISFIED = r"^Requirement already satisfied: ([\w.-]+)\S* in (\S+)(?: \(from .+\))? \((\S+)\)\n"


def present(output: Output) -> list[str]:
    if "list" in output.argv:
        return [_PLAIN_LIST.sub(_pins, text) for text in columns.present(output)]
    # After a failure, the last steps say which package it was.
    worked = output.complete and any("\nSuccessfully installed " in text for text in output.streams)
    streams = report.omit(output.streams, _FETCHING + f"|{_STEPS}" * worked, "progress line")
    streams = report.drop(streams, r"^\n?\[notice\] (?:A new release of pip|To update, run).*\n")
    streams = [re.sub(f"(?m)(?:{_SATISFIED})+", _satisfied, text) for text in streams]
    return [
        re.sub(r"(?m)^ ([-+~]) \S+==\S+\n(?: \1 \S+==\S+\n)+", _joined, text) for text in streams
    ]


def _satisfied(run: re.Match[str]) -> str:
    places: dict[str, list[str]] = {}
    for name, place, version in re.findall(_SATISFIED, run[0], re.MULTILINE):
        places.setdefault(place, []).append(f"{name}=={version}")
    return "".join(
        f"Already satisfied in {at}: {' '.join(found)}\n" for at, found in places.items()
    )


def _joined(run: re.Match[str]) -> str:
    return f"{run[1]} {' '.join(run[0].split()[1::2])}\n"


def _pins(table: re.Match[str]) -> str:
    return table[1].replace(" ", "==").replace("\n", " ").rstrip() + "\n"
