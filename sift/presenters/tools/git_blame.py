"""git blame: a commit heads its run of lines, and its author and date are given once."""

import re

from sift.codecs.segments import split_after
from sift.presenters import Output

_ROW = re.compile(
    r"(\^?[0-9a-f]{7,})((?: \S+)?) +\((.+?) +(\d{4}-\d\d-\d\d [\d:]+ \S+) +(\d+\) .*\n)"
)


def present(output: Output) -> list[str]:
    output.decline_for("--porcelain", "--line-porcelain", "--incremental", "-p")
    first, *others = output.streams
    shown, seen, last = [], set(), ""
    for line in split_after(first, "\n"):
        if not (row := _ROW.fullmatch(line)):
            shown.append(line)
            continue
        commit = row[1] + row[2]
        if commit != last:
            shown.append(f"{commit}:\n" if commit in seen else f"{commit} {row[3]} {row[4]}:\n")
        seen.add(last := commit)
        shown.append(row[5])
    return ["".join(shown), *others]
