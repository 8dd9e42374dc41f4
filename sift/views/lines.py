"""`sift read` with selectors."""

import codecs

from sift.state import originals
from sift.views import ViewError


def select(
    data: bytes, start: int | None, limit: int | None, literal: bytes | None
) -> tuple[bytes, str | None]:
    """The chosen lines as they are, and what was omitted."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise ViewError("the file is UTF-16 or UTF-32; save it as UTF-8")
    data = data.removeprefix(codecs.BOM_UTF8)
    total = _count(data)
    chosen, following = originals.select(data, start, limit or total, literal)
    omitted = total - _count(chosen)
    before = min((start or 1) - 1, total)
    after = total - following + 1 if following else 0
    places = {
        f"before line {start}": before,
        "without the text": omitted - before - after,
        f"from line {following} on": after,
    }
    where = ", ".join(f"{count} {place}" for place, count in places.items() if count)
    return chosen, f"{omitted} of {total} lines: {where}" if omitted else None


def _count(data: bytes) -> int:
    ends = data.count(b"\n")
    return ends if data[-1:] in (b"", b"\n") else ends + 1
