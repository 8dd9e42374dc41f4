"""Gradle: tasks that printed nothing, passing rows and the stock advice go."""

import re

from sift.presenters import Declined, Output
from sift.presenters.grammars import report

_TASK = r"(?:> Task )?:[\w:-]+(?: (?:UP-TO-DATE|NO-SOURCE|FROM-CACHE|SKIPPED))?\n"
_PASSING = r"^\n?\S.* > .+ PASSED\n"
_ADVICE = (
    r"^\* Try:\n",
    r"^(?:> )?Run with --(?:stacktrace|info|scan) .+\n",
    r"^[*>] Get more help at https://help\.gradle\.org\.?\n",
    r"^Starting a Gradle Daemon.*\n",
    r"^\n",
)


def present(output: Output) -> list[str]:
    output.decline_for("--dry-run", "-m")
    report.total(output, r"^BUILD (?:SUCCESSFUL|FAILED)() in .+\n")
    streams = output.streams
    # Totals come only with failures. Without them, the build's own verdict confirms the rows.
    if totals := re.findall(r"(?m)^(\d+) tests? completed, \d+ failed", "".join(streams)):
        rows = report.count(streams, r"^\S.* > .+ (?:PASSED|FAILED|SKIPPED)\n")
        if report.count(streams, _PASSING) and rows != sum(map(int, totals)):
            raise Declined
    streams = report.omit(streams, rf"^{_TASK}(?=\n?(?:> Task |:\w|BUILD ))", "task")
    return report.drop(report.omit(streams, _PASSING, "passing test"), *_ADVICE)
