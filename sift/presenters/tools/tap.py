"""TAP, as node --test and tape print it: `ok` rows go, with their headings and timings."""

import re

from sift.presenters import Declined, Output
from sift.presenters.grammars import report

_OK = r"^ *ok \d+(?: (?!.*# (?i:skip|todo)).*)?\n"
_TIMING = r"(?: +---\n +duration_ms: [\d.]+\n(?: +type: '\w+'\n)? +\.\.\.\n)"


def present(output: Output) -> list[str]:
    passed = report.total(output, r"^# pass +(\d+)\n")
    streams = output.streams
    suites = sum(int(n) for text in streams for n in re.findall(r"(?m)^# suites (\d+)\n", text))
    skipped = report.count(streams, r"^ok \d+ .*# (?i:skip|todo)")  # tape counts these as passes.
    if not passed - skipped <= (rows := report.count(streams, _OK)) <= passed + suites:
        raise Declined
    if "# Subtest: " in "".join(streams):
        # A heading that its own row follows at once says nothing more.
        streams = report.drop(streams, r"^( *)# Subtest: (.*)\n(?=\1(?:not )?ok \d+ - \2[ \n])")
    else:
        streams = report.drop(streams, rf"^# (?!SKIP|TODO).*\n(?=(?:{_OK[1:]})++(?:# |\n1\.\.))")
    return report.drop(
        report.omit(streams, f"{_OK}{_TIMING}?", "passing test", min(rows, passed)),
        r"^TAP version \d+\n",
        r"^ *1\.\.\d+\n",
        r"^ +(?:---|\.\.\.|duration_ms: [\d.]+|type: '(?:test|suite)')\n",
        r"^# (?:suites|cancelled|skipped|todo) 0\n",
    )
