"""mocha: passing rows and the blank lines of its report go."""

import re

from sift.presenters import Output
from sift.presenters.grammars import report

# The diff of a buffer or a numeric array has a line for each element.
_NUMBERS = re.compile(r"^( {6}[-+] +)-?\d[\d.]*\n(?:\1-?\d[\d.]*\n){3,}", re.MULTILINE)


def present(output: Output) -> list[str]:
    passed = report.total(output, r"^  (\d+) passing \(\w+\)\n")
    streams = report.omit_passes(output.streams, r"^ +[✔✓√] .*\n", passed)
    streams = [_NUMBERS.sub(_on_one_line, text) for text in streams]
    return report.drop(streams, r"^(?: *\n){1,4}(?=  +\S|\Z)")


def _on_one_line(run: re.Match[str]) -> str:
    return f"{run[1]}{','.join(run[0].split()[1::2])}\n"
