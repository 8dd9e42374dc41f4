"""unittest: passing rows and rules go."""

import re

from sift.presenters import Declined, Output
from sift.presenters.grammars import report

_NAME = r"^\w+ \([\w.]+\)"
_PASSING = rf"{_NAME}(?:\n(?!\w+ \().+)? \.\.\. ok\n"  # A docstring takes a second line.
_DOTS = r"^[.FEsxu]+\n(?==+\n|-+\nRan )"


def present(output: Output) -> list[str]:
    ran = report.total(output, r"^Ran (\d+) tests? in [\d.]+s\n\n(?:OK|FAILED)\b.*\n")
    streams = output.streams
    if report.count(streams, _NAME + r"(?: \.\.\. |\n)") not in (0, ran):
        raise Declined
    if sum(len(row) - 1 for text in streams for row in re.findall(_DOTS, text, re.M)) >= ran:
        streams = report.drop(streams, _DOTS)
    return report.drop(
        report.omit(streams, _PASSING, "passing test"),
        r"^\n?={70}\n(?=(?:FAIL|ERROR|UNEXPECTED SUCCESS): )",
        r"^\n?-{70}\n",
        r"^\n(?=OK\b|FAILED \()",
    )
