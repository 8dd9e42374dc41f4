"""Source excerpts under a message. The code stays; lines that only point or frame it go.

A table that a program printed has numbers and bars too, so callers pass only a tool's own text.
"""

import re
from itertools import pairwise

from sift.codecs.segments import split_after

_BLOCK = re.compile(r"(?:^(?: *+>? *+\d++ ?[|+~-]| *+\|| *+\+\+\+ \|).*\n)++", re.MULTILINE)
_CODE = re.compile(r" *+(>?) *+(\d++ ?\|(.*))\n")
_POINTER = re.compile(r" *+\|[ \t|_/^~+-]*+\n")  # An empty gutter, or carets with no label.
_TRIVIAL = 12  # Characters of code below which a line is no dearer than its absence is odd.


def without_pointers(streams: list[str], seen: set[str] | None = None) -> list[str]:
    """Drop pointers, and lines of context that are blank or that an earlier excerpt has shown.

    `seen` carries the lines that were shown from one call to the next.
    """
    shown = set[str]() if seen is None else seen

    def tidy(block: re.Match[str]) -> str:
        return _tidy(block[0], shown) if _is_excerpt(block[0].split("\n")) else block[0]

    return [_BLOCK.sub(tidy, text) for text in streams]


def _tidy(block: str, seen: set[str]) -> str:
    lines = split_after(block, "\n")
    shown = []
    for line, below in pairwise([*lines, ""]):
        if code := _CODE.fullmatch(line):
            is_marked = code[1] or (below.lstrip().startswith("|") and below.strip(" |\n"))
            text = code[3].strip()
            is_repeat = code[2] in seen and len(text) > _TRIVIAL
            if not is_marked and (not text or is_repeat):
                continue
            seen.add(code[2])
        elif _POINTER.fullmatch(line):
            continue
        shown.append(line)
    return "".join(shown)


def _is_excerpt(lines: list[str]) -> bool:
    """Whether lines are a compiler's excerpt of source.

    An excerpt has numbered lines, and a gutter or mark that belongs to no line of a table.
    """
    is_numbered = any(re.match(r" *+>? *+\d", line) for line in lines)
    return is_numbered and any(line.lstrip(" ").startswith(("|", ">")) for line in lines)


def unpadded(streams: list[str]) -> list[str]:
    """Line numbers lose their padding, unless a label under the code depends on its place."""

    def tidy(block: re.Match[str]) -> str:
        if re.search(r"(?m)^ *+\|", block[0]):
            return block[0]
        return re.sub(r"(?m)^ *+(>?) *+(\d++) ?\|", r"\1\2|", block[0])

    return [_BLOCK.sub(tidy, text) for text in streams]


def shorten(text: str, seen: set[str] | None = None) -> str:
    """Drop pointers, repeated context and padding from text that is known to be a tool's own."""
    if "|" not in text:
        return text
    shown = set[str]() if seen is None else seen
    return unpadded([_BLOCK.sub(lambda block: _tidy(block[0], shown), text)])[0]


def is_carets(line: str) -> bool:
    return bool(line.strip()) and not line.strip(" \t^~\n")
