"""du and wc: each directory once, before its entries as `name=number`."""

import re

from sift.codecs.segments import split_after
from sift.presenters import Output
from sift.presenters.grammars import listing

_DU_ROW = r" *(\d[\d.,]*[BKMGTP]?)\t(\S+)\n"
_WC_COUNTS = {"l": "--lines", "w": "--words", "m": "--chars", "c": "--bytes"}
_WC_COUNTS |= {"L": "--max-line-length"}
_WC_USUAL_COUNTS = 3


def present(output: Output) -> list[str]:
    row_pattern = re.compile(_wc_row(output) if output.argv[0] == "wc" else _DU_ROW)

    def row_of(line: str) -> listing.Row | str:
        row = row_pattern.fullmatch(line)
        if not row or row[2] in ("total", ".") or "=" in row[2] or not listing.is_word(row[2]):
            return line
        return row[2], ",".join(row[1].split())

    first, *others = output.streams
    rows = map(row_of, split_after(first, "\n"))
    return ["".join(listing.by_directory(rows, ordered=True)), *others]


def _wc_row(output: Output) -> str:
    """A name may start with a number, so only the flags can say how many counts come before it."""
    asked = sum(
        output.has_letter(letter) or output.has_flag(name) for letter, name in _WC_COUNTS.items()
    )
    further = (asked or _WC_USUAL_COUNTS) - 1
    return rf" *+(\d+(?: +\d+){{{further}}}) (\S+)\n"
