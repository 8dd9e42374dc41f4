"""Cut text into the pieces that o200k_base encodes one at a time.

The real pattern needs Unicode properties, which `re` lacks. So each letter, mark, number and space
beyond ASCII is first replaced by one character that stands for its class.
"""

import re
from itertools import accumulate, pairwise

UPPER, LOWER, CASELESS, MARK, NUMBER, SPACE, LONG_S = "\xc0\xc1\xc2\xc3\xc4\xc5\xc6"

# Later rows win. Long s is lower case, and also matches the `s` of a contraction.
STAND_INS = {
    UPPER: r"[\p{Lu}\p{Lt}]",
    LOWER: r"\p{Ll}",
    CASELESS: r"[\p{Lm}\p{Lo}]",
    MARK: r"\p{M}",
    NUMBER: r"\p{N}",
    SPACE: r"\s",
    LONG_S: r"(?i:s)",
}

_HEAD = f"[A-Z{UPPER}{CASELESS}{MARK}]"
_TAIL = f"[a-z{LOWER}{CASELESS}{MARK}{LONG_S}]"
_ALNUM = f"A-Za-z0-9{UPPER}{LOWER}{CASELESS}{NUMBER}{LONG_S}"
_WHITE = f"\t-\r {SPACE}"
_LEAD = f"[^\r\n{_ALNUM}]?"
_PIECE = re.compile(
    f"(?:{_LEAD}{_HEAD}*{_TAIL}+|{_LEAD}{_HEAD}+)"
    f"(?:'(?:[sStTmMdD{LONG_S}]|[rRvV][eE]|[lL][lL])|)"
    f"|[0-9{NUMBER}]{{1,3}}"
    f"| ?[^{_WHITE}{_ALNUM}]+[\r\n/]*"
    f"|[{_WHITE}]*[\r\n]|[{_WHITE}]+(?![^{_WHITE}])|[{_WHITE}]"
)
_ASCII = bytes(range(128))


def pieces(text: str, classes: memoryview) -> list[str]:
    if text.isascii():
        return _PIECE.findall(text)
    rest = set(text.encode().translate(None, _ASCII).decode())
    stand_ins = {point: classes[point] for point in map(ord, rest) if classes[point]}
    if not stand_ins:
        return _PIECE.findall(text)
    shapes = _PIECE.findall(text.translate(stand_ins))
    return [text[start:end] for start, end in pairwise(accumulate(map(len, shapes), initial=0))]


def next_seam(text: str, start: int) -> int:
    """The first place from `start` on where a piece ends whatever surrounds it."""
    if start >= len(text):
        return len(text)
    seam = re.compile(r'[A-Za-z0-9](?=[ ,"\n])|[!-~](?= )|\n(?=[0-~])').search(text, start)
    return seam.end() if seam else len(text)
