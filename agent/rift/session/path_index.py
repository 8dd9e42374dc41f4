"""A fuzzy search of many paths that is quick enough for each key press.

The paths are joined into one string, so that a search is a scan in C and not a loop in Python. They
are sorted shallow and short first, so that it can stop at the first matches.
"""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate, chain, islice

_MOST_RANKED = 300  # Scattered matches that are compared with each other.


class _Lines:
    def __init__(self, lines: list[str]) -> None:
        self._text = "\n" + "\n".join(lines) + "\n"
        self._starts = [0, *accumulate(len(line) + 1 for line in lines)]

    def holding(self, part: str) -> Iterator[int]:
        """The numbers of the lines that hold this text. A newline stands for a line's start."""
        at = self._text.find(part)
        while 0 <= at < self._starts[-1]:
            number = bisect_right(self._starts, at) - 1
            yield number
            at = self._text.find(part, self._starts[number + 1])

    def spelling(self, word: str) -> Iterator[int]:
        """The numbers of the lines that hold these characters in order, with anything between."""
        pattern = "\n" + "".join(f"[^\n{each}]*+{each}" for each in map(re.escape, word))
        for found in re.compile(pattern).finditer(self._text, 0, self._starts[-1]):
            yield bisect_right(self._starts, found.start()) - 1


class PathIndex:
    def __init__(self, files: Iterable[str]) -> None:
        paths = {path for path in files if "\n" not in path}
        folders = {path.rpartition("/")[0] for path in paths}
        while folders := folders - {""}:
            paths.update(f"{folder}/" for folder in folders)
            folders = {folder.rpartition("/")[0] for folder in folders}
        self._paths = sorted(sorted(paths), key=lambda path: (path.count("/", 0, -1), len(path)))
        self._lowered = [path.lower() for path in self._paths]
        self._whole = _Lines(self._lowered)
        self._names = _Lines([_name(path) for path in self._lowered])

    def search(self, word: str) -> Iterator[str]:
        """The matching paths, best first. Take only as many as are needed."""
        word = word.lower()
        starts = self._whole if "/" in word else self._names
        ranked = chain(
            starts.holding(f"\n{word}"),
            self._names.holding(word),
            self._whole.holding(word),
            self._scattered(word),
        )
        given = set()
        for number in ranked:
            if number not in given:
                given.add(number)
                yield self._paths[number]

    def _scattered(self, word: str) -> Iterator[int]:
        found = islice(self._whole.spelling(word), _MOST_RANKED)
        yield from sorted(found, key=lambda number: _looseness(word, self._lowered[number]))


def _name(path: str) -> str:
    return path[path.rfind("/", 0, -1) + 1 :]


def _looseness(word: str, path: str) -> tuple[int, int]:
    """Into how many runs a path breaks the word, and how far back from its end they reach."""
    runs = 0
    end = len(path)
    for character in reversed(word):
        at = path.rfind(character, 0, end)
        if at != end - 1 or not runs:
            runs += 1
        end = at
    return runs, len(path) - end
