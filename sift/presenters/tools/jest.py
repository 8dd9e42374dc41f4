"""jest: passing rows, pointers and blank lines go, and so does the second copy of each failure."""

import re

from sift.presenters import Output
from sift.presenters.grammars import excerpts, report

_RECAP = re.compile(r"^Summary of all failing tests\n((?:.*\n)*?)(?=Test Suites: )", re.MULTILINE)


def present(output: Output) -> list[str]:
    output.decline_for("--json", "--listTests", "--showConfig")
    passed = report.total(output, r"^Tests: +(?:\d+ \w+, )*?(?:(\d+) passed, )?\d+ total\n")
    suites = report.total(
        output, r"^Test Suites: +(?:\d+ \w+, )*?(?:(\d+) passed, )?[\d of]+ total\n"
    )
    streams = report.omit_passes(output.streams, r"^ +[✓√] .*\n", passed)
    if streams == output.streams:  # Else they head whatever rows remain.
        streams = report.omit_passes(streams, r"^ ?PASS +\S.*\n", suites, "passing file")
    streams = [_RECAP.sub(_new_in, text) for text in streams]
    streams = report.drop(
        excerpts.without_pointers(streams),
        r"^\n(?= {2,}\S|(?:PASS|FAIL) |Test Suites: |\[sift )",
        r"^Snapshots: +0 total\n",
        r"^Ran all test suites\.\n",
    )
    return excerpts.unpadded(streams)


def _new_in(recap: re.Match[str]) -> str:
    earlier = set(recap.string[: recap.start()].split("\n"))
    return recap[0] if set(recap[1].split("\n")) - earlier else ""
