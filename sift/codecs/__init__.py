"""Reversible encodings. A codec only proposes frames; the compactor decides which one wins.

Each codec is a module with `encode(source)`, which yields (variant, frame) pairs, and
`decode(framed)`, which raises `RestoreError` unless the frame is well formed and within its limit.
"""

import sys
from collections.abc import Container, Iterator

from sift.codecs import frame
from sift.codecs.source import Source

# In the order that breaks ties.
_MODULES = {
    "json-min-v1": "json_min",
    "json-v1": "json_labelled",
    "json-rows-v1": "json_rows",
    "json-columns-v1": "json_columns",
    "text-runs-v1": "runs",
    "text-prefixes-v1": "prefixes",
    "text-refs-v1": "refs",
    "text-lines-v1": "lines",
    "text-symbols-v1": "symbols",
    "text-repeats-v1": "repeats",
    "text-templates-v1": "templates",
    "json-tables-v1": "json_tables",
    "json-lines-v1": "json_lines",
}

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Protocol

    class Codec(Protocol):
        def encode(self, source: Source) -> Iterator[tuple[str, str]]: ...
        def decode(self, framed: str) -> str: ...


def load(encoding: str) -> "Codec":
    name = f"sift.codecs.{_MODULES[encoding]}"
    __import__(name)  # importlib costs start-up time.
    return sys.modules[name]


def frames(
    text: str, *, whole_words: bool = False, only: Container[str] | None = None
) -> Iterator[tuple[str, str, str]]:
    """Every distinct frame for `text`, as (encoding, variant, frame)."""
    if frame.size(text) > frame.MAX_TEXT:
        return
    source = Source(text, whole_words=whole_words)
    seen = {text}
    for encoding in _MODULES:
        if only is not None and encoding not in only:
            continue
        if encoding.startswith("json-") and not source.is_bracketed:
            continue
        for variant, framed in load(encoding).encode(source):
            if framed not in seen:
                seen.add(framed)
                yield encoding, variant, framed
