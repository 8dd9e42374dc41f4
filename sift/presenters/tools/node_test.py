"""node --test with the spec reporter: passing rows go, and each failure is shown once."""

import re

from sift.presenters import Declined, Output
from sift.presenters.grammars import report
from sift.presenters.tools import tap

_PASSING = r"^ *✔ .* \([\d.]+ms\)\n"
_FAILURE = re.compile(r"^( *)✖ .* \([\d.]+ms\)\n((?:\1  (?![ ▶✔✖﹣]*[▶✔✖﹣]).*\n)+)", re.MULTILINE)


def present(output: Output) -> list[str]:
    if any("TAP version " in text for text in output.streams):
        return tap.present(output)
    passed = report.total(output, r"^ℹ pass (\d+)\n")
    suites = report.total(output, r"^ℹ suites (\d+)\n")
    if not passed <= report.count(output.streams, _PASSING) <= passed + suites:
        raise Declined
    streams = report.omit(output.streams, _PASSING, "passing test", passed)
    streams = report.drop(streams, r"^ℹ (?:suites|cancelled|skipped|todo) 0\n", r"^ *\n")
    return list(map(_once, streams))


def _once(text: str) -> str:
    """The list at the end repeats each failure, with its location."""
    rows, heading, recap = text.partition("✖ failing tests:\n")
    repeated = {line.strip() for line in recap.split("\n")}

    def row(failure: re.Match[str]) -> str:
        is_repeated = all(line.strip() in repeated for line in failure[2].split("\n"))
        return failure[0].removesuffix(failure[2]) if is_repeated else failure[0]

    return _FAILURE.sub(row, rows) + heading + recap
