"""du and wc: each directory once, before its entries as `name=number`."""

import re

from sift.codecs.segments import split_after
from sift.presenters import Output
from sift.presenters.grammars import listing

_ROW = re.compile(r" *(\d[\d.,]*[KMGTP]?(?: +\d+)*)[ \t](\S*/\S+)\n")


def present(output: Output) -> list[str]:
    first, *others = output.streams
    rows = [
        (row[2], ",".join(row[1].split())) if (row := _ROW.fullmatch(line)) else line
        for line in split_after(first, "\n")
    ]
    return ["".join(listing.by_directory(rows, ordered=True)), *others]
