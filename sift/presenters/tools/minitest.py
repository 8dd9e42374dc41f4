"""minitest: passing rows, progress marks and blank lines go."""

import re

from sift.presenters import Declined, Output
from sift.presenters.grammars import report

_ROW = r"^\S+#.+ = [\d.]+ s = %s\n"


def present(output: Output) -> list[str]:
    runs = report.total(output, r"^(\d+) runs, \d+ assertions, \d+ failures, \d+ errors.*\n")
    streams = output.streams
    marks = "".join(row for text in streams for row in re.findall(r"(?m)^([.FES]+)\n", text))
    if report.count(streams, _ROW % "[.FES]") == runs:
        streams = report.omit(streams, _ROW % r"\.", "passing test")
    elif len(marks) == runs:
        streams = report.omit(streams, r"^[.FES]+\n", "passing test", marks.count("."))
    else:
        raise Declined
    return report.drop(
        streams,
        r"^\n",
        r"^# Running:\n",
        r", [\d.]+ runs/s, [\d.]+ assertions/s\.$",
        r"^You have skipped tests\. Run with --verbose for details\.\n",
    )
