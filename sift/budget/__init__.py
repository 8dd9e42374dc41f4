"""Cut output to a number of tokens, by worth, and say where each gap is in the original."""

import re
from itertools import accumulate, groupby

from sift import tokens
from sift.budget import worth
from sift.codecs.segments import split_after

# A longer line is kept or cut in parts, which end after a space or comma where there is one.
_PART = re.compile(r".{1,400}\Z|.{100,300}[ ,]|.{300}", re.DOTALL)
_GAP_TOKENS = 9
_MISSES = 200  # Lines in a row that do not fit, after which the budget counts as full.


class _Part:
    __slots__ = ("kept", "line", "text")

    def __init__(self, line: int, text: str) -> None:
        self.line = line
        self.text = text
        self.kept = False


def fits(texts: list[str], limit: int) -> bool:
    return sum(tokens.count(text, limit) for text in texts) <= limit


def cut(texts: list[str], presented: list[str], limit: int, recall: str) -> list[str]:
    """Gaps are in `texts`. What their presentations dropped is the first to go."""
    streams = [
        [
            _Part(number, part)
            for number, line in enumerate(split_after(text, "\n"), 1)
            for part in (_PART.findall(line) if len(line) > 400 else (line,))
        ]
        for text in texts
    ]
    parts = [part for stream in streams for part in stream]
    noise = list(map(_noise, texts, presented))
    useless = (
        p.line in lines for stream, lines in zip(streams, noise, strict=True) for p in stream
    )
    order = worth.ranked(
        [part.text for part in parts],
        list(accumulate(map(len, streams))),
        {at for at, is_noise in enumerate(useless) if is_noise},
    )
    room = limit - sum(map(tokens.count, _render(streams, recall)))
    chosen, misses = [], 0
    for at in order:
        if parts[at].kept:
            continue
        gaps_beside = sum(
            0 <= near < len(parts) and not parts[near].kept for near in (at - 1, at + 1)
        )
        cost = tokens.count(parts[at].text) + (gaps_beside - 1) * _GAP_TOKENS
        if cost <= room:
            parts[at].kept, room, misses = True, room - cost, 0
            chosen.append(parts[at])
        elif (misses := misses + 1) > _MISSES:
            break
    # The costs above were estimates, so give back the least wanted lines until it really fits.
    while (excess := sum(map(tokens.count, shown := _render(streams, recall))) - limit) > 0:
        while excess > 0:
            chosen[-1].kept = False
            excess -= tokens.count(chosen.pop().text)
            excess *= bool(chosen)
    return shown


def _noise(text: str, presented: str) -> set[int]:
    """The numbers of the lines that were dropped, if the presenter mainly drops whole lines."""
    lines, kept = ([line.strip("=_-⎯ ") for line in each.split("\n")] for each in (text, presented))
    if text == presented or sum(map(set(lines).__contains__, kept)) < 0.7 * len(kept):
        return set()
    known = set(kept)
    return {
        number
        for number, line in enumerate(lines, 1)
        if line not in known and not line.startswith(("FAILED ", "ERROR "))
    }


def _render(streams: list[list[_Part]], recall: str) -> list[str]:
    shown = ["".join(_with_gaps(stream)) for stream in streams]
    first, *others = (not all(part.kept for part in stream) for stream in streams)
    also = "" if not any(others) else " [--stderr]" if first else " --stderr"
    at = int(not first and any(others))
    shown[at] = f"[sift cut this to fit; all of it: sift recall {recall}{also}]\n{shown[at]}"
    return shown


def _with_gaps(stream: list[_Part]) -> list[str]:
    shown: list[str] = []
    for kept, same in groupby(stream, key=lambda part: part.kept):
        run = list(same)
        if kept:
            shown += (part.text for part in run)
            continue
        first, last = run[0].line, run[-1].line
        lines = f"line {first}" if first == last else f"lines {first}-{last}"
        starts_inside = bool(shown) and not shown[-1].endswith("\n")
        ends_inside = run[-1] is not stream[-1] and not run[-1].text.endswith("\n")
        shown.append(
            f"[cut {'in ' * (starts_inside or ends_inside)}{lines}]" + "\n" * (not ends_inside)
        )
    return shown
