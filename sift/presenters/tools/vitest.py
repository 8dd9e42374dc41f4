"""vitest: passing rows, rules, pointers and blank lines go."""

import re

from sift.presenters import Declined, Output
from sift.presenters.grammars import excerpts, report

_FILE = r"^ ✓ .+ \(\d+ tests?\)(?: +\d+ ?ms)?\n"
_PARTLY_SKIPPED = r"^ ✓ .+ \(\d+ tests? \|.+\n"
_TEST = r"^ ✓ (?!.* \(\d+ tests?[ )]).+ > .+\n"  # From the verbose reporter.
_LISTED = r"^ {3,}✓ .*\n"  # A slow test, or one in a file that failed.


def present(output: Output) -> list[str]:
    files = report.total(output, r"^ Test Files  (?:\d+ failed \| )?(?:(\d+) passed)?.*\)\n")
    passed = report.total(output, r"^      Tests  (?:\d+ failed \| )?(?:(\d+) passed)?.*\n")
    streams = output.streams
    if report.count(streams, _LISTED) > passed:
        raise Declined
    if report.count(streams, _FILE):
        files -= report.count(streams, _PARTLY_SKIPPED)
        streams = report.omit_passes(streams, _FILE, files, "passing file")
    streams = report.omit(report.omit_passes(streams, _TEST, passed), _LISTED, "passing test")
    errors = {line.partition(": ")[2] for text in streams for line in text.split("\n")}
    streams = [
        re.sub(r"(?m)^ +→ (.+)\n", lambda row: row[0] * (row[1] not in errors), text)
        for text in streams
    ]
    streams = report.drop(
        excerpts.unpadded(excerpts.without_pointers(streams)),
        r"^⎯+(?:\[\d+/\d+\]⎯)?\n",
        r"^⎯+ | ⎯+$",
        r"^ RUN  v[\d.]+ .+\n",
        r"^   Start at  [\d:]+\n",
        r"(?<=s) \(transform [^()]+\)$",
    )
    return report.drop(
        streams, r"^\n{1,3}(?= FAIL | ❯ | Test Files |[-+] Expected|Expected: |\[sift |\Z)"
    )
