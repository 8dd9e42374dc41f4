"""Find the cells of a table that only spaces align. A word belongs to the heading above it."""

import re
from bisect import bisect_right
from collections import Counter
from itertools import pairwise

from sift.presenters.grammars import aligned
from sift.presenters.grammars.aligned import Cells

Span = tuple[int, int]

# These headings hold a space, yet stand only one space from their neighbours.
_HEAD = re.compile(r"Mounted on|(?:Local|Peer|Foreign) Address\S*|PID/Program name|\S+")
_WORD = re.compile(r"[^ \n]+")
_SAMPLE = 50  # Rows that decide which words of the heading belong together.


def cells(heading: str, lines: list[str]) -> tuple[Cells, list[Cells | str]]:
    """The headings, and each line as its cells, or as it is if they are not certain."""
    spans = _columns(heading, lines[:_SAMPLE])
    heads = [heading[start:end] for start, end in spans]
    centred = {at for at, head in enumerate(heads) if "Address:Port" in head}
    return heads, [_row(line, spans, centred) or line for line in lines]


def _columns(heading: str, lines: list[str]) -> list[Span]:
    """Join words such as `CONTAINER ID`, which one value runs across or only one has a value."""
    words = [word.span() for word in _HEAD.finditer(heading)]
    filled: Counter[Span] = Counter()
    crossed: Counter[Span] = Counter()
    for line in lines:
        filled.update(span for span in words if line[span[0] : span[1]].strip())
        crossed.update(span for span in words if line[span[0] - 1 : span[0]].strip())
    spans = words[:1]
    for before, span in pairwise(words):
        is_close = span[0] - before[1] == 1
        if is_close and (not filled[span] or crossed[span] or not _has_edge(span, lines)):
            spans[-1] = (spans[-1][0], span[1])
        else:
            spans.append(span)
    return spans


def _has_edge(span: Span, lines: list[str]) -> bool:
    """Whether the values under a word start or end with it, as those of a column do."""
    start, end = span
    values = [line for line in lines if line[start:end].strip()]
    start_with_it = all(line[start] != " " for line in values)
    end_with_it = all(
        line[end - 1 : end].strip() and not line[end : end + 1].strip() for line in values
    )
    return start_with_it or end_with_it or end - start > len("Local Address")


def _row(line: str, spans: list[Span], centred: set[int]) -> Cells | None:
    if not line.endswith("\n") or not aligned.has_simple_widths(line[: spans[-1][0]]):
        return None
    placed = _placed(line, spans)
    if placed is None or 2 * len(placed) <= len(spans):
        return None
    for column, (start, end) in placed.items():
        is_last = column == len(spans) - 1
        is_aligned = start == spans[column][0] or end == spans[column][1]
        if not (is_aligned or column in centred or (is_last and start > spans[column][0])):
            return None
    found = [line[slice(*placed[at])] if at in placed else "" for at in range(len(spans))]
    last = placed.get(len(spans) - 1)
    if last and last[0] > spans[-1][0] and last[1] != spans[-1][1]:
        found[-1] = line[spans[-1][0] : last[1]]  # An indent there draws a tree.
    return found


def _placed(line: str, spans: list[Span]) -> dict[int, Span] | None:
    """Where each column's text lies in the line."""
    ends = [end for _, end in spans]
    placed: dict[int, Span] = {}
    loose: Span | None = None  # Words under no heading, which belong to one of their neighbours.
    previous = None
    for word in _WORD.finditer(line):
        start, end = word.span()
        column = min(bisect_right(ends, start), len(spans) - 1)
        if end <= spans[column][0]:
            loose = (loose[0] if loose else start, end)
            continue
        if column + 1 < len(spans) and end > spans[column + 1][0]:
            return None
        if loose and column != previous:
            if start == spans[column][0] and previous is not None and start - loose[1] > 1:
                placed[previous] = (placed[previous][0], loose[1])
            elif previous is None or _is_closed(placed[previous], spans[previous], loose):
                start = loose[0]
            else:
                return None
        placed[column] = (placed.get(column, (start, end))[0], end)
        previous = column
        loose = None
        if column == len(spans) - 1:
            placed[column] = (placed[column][0], len(line.rstrip(" \n")))
            break
    if loose:
        if previous is None:
            return None
        placed[previous] = (placed[previous][0], loose[1])
    return placed


def _is_closed(cell: Span, head: Span, loose: Span) -> bool:
    """Whether a cell cannot go on into the words after it: it is set to the right, or far away."""
    is_set_right = cell[1] == head[1] and cell[0] != head[0]
    return is_set_right or loose[0] - cell[1] > 2
