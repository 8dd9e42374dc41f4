"""Cut text into segments, and find the prefixes that they share."""

from collections.abc import Iterator

_MONTHS = "january february march april may june july august september october november december"
_DAYS = "monday tuesday wednesday thursday friday saturday sunday"
_DATE_WORDS = {name[:end] for name in f"{_MONTHS} {_DAYS}".split() for end in (3, None)}


def split_after(text: str, separator: str) -> list[str]:
    """Segments with their separators. `str.splitlines` would also break on CR and form feed."""
    *whole, last = text.split(separator)
    segments = [segment + separator for segment in whole]
    return [*segments, last] if last else segments


def shared_prefix(first: str, second: str, whole_words: bool) -> str:
    low, high = 0, min(len(first), len(second))
    while low < high:
        middle = (low + high + 1) // 2
        if second.startswith(first[:middle]):
            low = middle
        else:
            high = middle - 1
    return first[: _word_end(first, low) if whole_words else low]


def _word_end(line: str, end: int) -> int:
    """The last place up to `end` that follows white space or a directory's slash."""
    while (
        end := max(line.rfind(" ", 0, end), line.rfind("/", 0, end), line.rfind("\t", 0, end)) + 1
    ):
        if not _splits_value(line, end):
            break
        end -= 1
    return end


def _splits_value(line: str, at: int) -> bool:
    """Whether a cut falls inside `Dec 25 2026`, `25/Dec/2026`, `2026/12/25`, `3/4` or `9:15 PM`."""
    before = line[max(at - 32, 0) : at].lower().replace("/", " ").split()
    after = line[at : at + 16].lower().replace("/", " ").split()
    if not before:
        return False
    left, right = before[-1].strip("[(\"',"), after[0].strip("])\"',.") if after else ""
    if left in _DATE_WORDS:
        return True
    if not left[-1:].isdigit():
        return False
    if line[at - 1] == "/":
        return right[:1].isdigit() or right in _DATE_WORDS
    is_year = len(right) == 4 and right.isdigit() and not _DATE_WORDS.isdisjoint(before[-3:])
    return is_year or right in _DATE_WORDS or right in ("am", "pm")


def prefix_groups(lines: list[str], whole_words: bool) -> Iterator[tuple[str, int, int]]:
    """Each run of lines that start with its first pair's prefix, as (prefix, start, end)."""
    start = 0
    while start < len(lines) - 1:
        first, end = lines[start], start + 1
        # A suffix costs three bytes of JSON, so no shorter prefix can pay.
        if lines[end].startswith(first[:4]):
            prefix = shared_prefix(first, lines[end], whole_words)
            if len(prefix) > 3:
                while end < len(lines) and lines[end].startswith(prefix):
                    end += 1
                if (end - start - 1) * len(prefix) > 3 * (end - start) + 10:
                    yield prefix, start, end
                else:
                    end = start + 1
        start = end
