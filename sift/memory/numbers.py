"""Thin out the line numbers that a host's read tool adds."""

import re

from sift.memory import lines

HEADING = "[sift: only every 10th line and the first after a gap show their number]"
_LOOKS_NUMBERED = re.compile(r" *\d+(?:\t|→|:(?:\s|$)|$)")


def thinned(texts: list[str]) -> list[str]:
    """`texts` unchanged if they are not numbered, or if a bare line could pass for numbered."""
    numbers, bare = lines.split_numbers(texts, lines.TAB_OR_COLON)
    if not any(numbers) or any(map(_LOOKS_NUMBERED.match, bare)):
        return texts
    shown: list[str] = []
    last = lines.UNNUMBERED  # The number of the line above.
    is_headed = False
    for number, text, bare_text in zip(numbers, texts, bare, strict=True):
        if number and not is_headed:
            shown.append(HEADING)
            is_headed = True
        follows_on = last and number == last + 1
        shown.append(bare_text if follows_on and number % 10 else text)
        last = number
    return shown
