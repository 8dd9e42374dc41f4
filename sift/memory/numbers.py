"""Thin out the line numbers that a host's read tool adds."""

import re

from sift.memory import lines

HEADING = "[sift: only every 10th line is numbered]"
_LOOKS_NUMBERED = re.compile(r" *\d+(?:\t|→|:(?:\s|$)|$)")


def can_thin(texts: list[str]) -> bool:
    """Whether a read is numbered, and no line of it could pass for numbered once it is bare."""
    numbers, bare = lines.split_numbers(texts, lines.TAB_OR_COLON)
    return any(numbers) and not any(map(_LOOKS_NUMBERED.match, bare))


def thinned(texts: list[str]) -> list[str]:
    """The lines of a read that `can_thin`, with or without notes among them."""
    shown: list[str] = []
    last = None  # The number of the line above.
    is_headed = False
    for text in texts:
        prefix = lines.TAB_OR_COLON.match(text)
        if prefix is None:
            shown.append(text)
            last = None
            continue
        if not is_headed:
            shown.append(HEADING)
            is_headed = True
        number = int(prefix[1])
        is_implied = last == number - 1 and number % 10 != 0
        shown.append(text[prefix.end() :] if is_implied else text)
        last = number
    return shown
