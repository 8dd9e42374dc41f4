"""tree, npm ls and cargo tree: indentation replaces the drawing, and leaves share a line."""

import re
from itertools import groupby

from sift.codecs.segments import split_after
from sift.presenters import Output

_ROW = re.compile(r"([│| \xa0]*)(?:[├└]─[─┬]|[|`+]--) (.+)\n")


def present(output: Output) -> list[str]:
    output.decline_for("--json", "--parseable", "-J", "-X", "-H")
    return list(map(_shorten, output.streams))


def _shorten(text: str) -> str:
    lines = split_after(text, "\n")
    rows = [_ROW.fullmatch(line) for line in lines]
    step = min((len(row[1]) for row in rows if row and row[1]), default=1)
    depths = [len(row[1]) // step + 1 if row else 0 for row in rows]
    separator = ", " if any(row and " " in row[2] for row in rows) else " "

    def leaf_depth(at: int) -> int:
        """Zero for a line that must stand alone: a parent, or one that would be ambiguous."""
        row, below = rows[at], next((depth for depth in depths[at + 1 : at + 9] if depth), 0)
        return depths[at] if row and below <= depths[at] and "," not in row[2] else 0

    shown = []
    for depth, places in groupby(range(len(lines)), key=leaf_depth):
        run = [(at, rows[at]) for at in places]
        if depth:
            shown.append(" " * depth + separator.join(row[2] for _, row in run if row) + "\n")
            continue
        for at, row in run:
            colon = ":" * ("," not in lines[at])
            shown.append(f"{' ' * depths[at]}{row[2]}{colon}\n" if row else lines[at])
    return "".join(shown)
