"""ls: names share a line, and in a long listing the usual mode, owner and date are given once."""

import re
from collections import Counter
from itertools import groupby

from sift.codecs.segments import split_after
from sift.presenters import Output
from sift.presenters.grammars import listing

_LONG = re.compile(
    r"([-dlcbps][-rwxsStT]{9}[.+@]? +\d+) +(\S+ +\S+) +([\d.,]+[BKMGT]?) "
    r"(\w{3} +\d+ +[\d:]{4,5}|[\d-]{10} [\d:]{5}) (.+\n)"
)


def present(output: Output) -> list[str]:
    first, *others = output.streams
    lines = split_after(first, "\n")
    rows = [_LONG.fullmatch(line) for line in lines]
    return [_long(lines, rows) if any(rows) else _names(lines), *others]


def _long(lines: list[str], rows: list[re.Match[str] | None]) -> str:
    fields = [[" ".join(row[n].split()) for n in (1, 2, 3, 4)] for row in rows if row]
    usual = [Counter(column).most_common(1)[0] for column in zip(*fields, strict=True)]
    shared = [value if uses > 2 and at != 2 else "" for at, (value, uses) in enumerate(usual)]
    shown = [f"[unless a row says otherwise: {', '.join(filter(None, shared))}]\n"] * any(shared)
    remaining = iter(fields)
    for line, row in zip(lines, rows, strict=True):
        if row:
            own = [a for a, b in zip(next(remaining), shared, strict=True) if a != b]
            line = " ".join([*own, row[5]])
        shown.append(line)
    return "".join(shown)


def _names(lines: list[str]) -> str:
    def kind(line: str) -> str:
        if not line.endswith("\n") or not listing.is_word(line[:-1]) or line.endswith(":\n"):
            return "other"
        return "path" if "/" in line[:-2] else "name"

    shown: list[str] = []
    for found, same in groupby(lines, key=kind):
        run = list(same)
        names = [line[:-1] for line in run]
        if found == "path":
            run = list(listing.by_directory([(name, "") for name in names], ordered=True))
        shown += [" ".join(names) + "\n"] if found == "name" else run
    # Side by side, a name with a space in it would look like two.
    if any(" " in line and not line.startswith("ls: ") for line in lines):
        return "".join(lines)
    return re.sub(r"\n\n(?=.+:\n)", "\n", "".join(shown))
