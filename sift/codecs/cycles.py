"""Find blocks that repeat back to back."""

from collections.abc import Iterator

MAX_BLOCK = 64
_TRIES = 8  # Later occurrences of a block's first item that are tried as its period.


def find(items: list[str]) -> Iterator[tuple[int, int, int]]:
    """Each run of a repeated block, as (start, items in the block, times), in order."""
    if len(set(items)) == len(items):
        return
    following = [0] * len(items)
    seen = dict[str, int]()
    for at in range(len(items) - 1, -1, -1):
        following[at] = seen.get(items[at], 0)
        seen[items[at]] = at
    start = 0
    while start < len(items):
        best = (1, 1)
        again = following[start]
        for _ in range(_TRIES):
            if not again or (size := again - start) > MAX_BLOCK:
                break
            if size % best[0] or size >= best[0] * best[1]:  # Else it only doubles the best.
                block = items[start:again]
                times = 1
                while items[start + times * size : again + times * size] == block:
                    times += 1
                if size * (times - 1) > best[0] * (best[1] - 1):
                    best = size, times
            again = following[again]
        if best[1] > 1:
            yield start, *best
        start += best[0] * best[1]
