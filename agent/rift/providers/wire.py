"""Bytes in, records out: line-delimited JSON and server-sent events."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from rift.errors import ContextOverflow, ProviderError
from rift.messages import Json

MAX_LINE = 32 << 20
CUT_SHORT = "The server closed the stream before the reply was whole. Try again."
_OVERFLOW = re.compile(
    "exceed_context_size|exceeds the context length|maximum context length"
    "|greater than the context length|prompt is too long|context_length_exceeded"
)
_WINDOW = re.compile(r'"n_ctx": ?(\d+)|maximum context length is (\d+)|tokens > (\d+) maximum')


def lines(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Only LF ends a line: llama.cpp sends U+2028 as it is."""
    held = bytearray()
    for chunk in chunks:
        held += chunk
        if b"\n" in chunk:
            *whole, held = held.split(b"\n")
            yield from (bytes(line).removesuffix(b"\r") for line in whole)
        if len(held) > MAX_LINE:
            raise ProviderError(f"The server sent a line of over {MAX_LINE >> 20} MiB.")
    if held:
        yield bytes(held)


def events(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """The data of each event."""
    data: list[bytes] = []
    for line in lines(chunks):
        if line.startswith(b"data:"):
            data.append(line[5:].removeprefix(b" "))
        elif not line and data:
            yield b"\n".join(data)
            data = []
    if data:
        yield b"\n".join(data)


def record(data: bytes) -> Json:
    """Each protocol may report an error after status 200."""
    try:
        found = json.loads(data.decode(errors="replace"))
    except (ValueError, RecursionError):
        raise ProviderError(CUT_SHORT) from None
    if found.get("error"):
        raise failure(data.decode(errors="replace"), None)
    return dict(found)


def failure(body: str, status: int | None) -> ProviderError:
    try:
        error = json.loads(body)
        error = error.get("error", error)
        said = error if isinstance(error, str) else str(error["message"])
    except (ValueError, LookupError, AttributeError, TypeError, RecursionError):
        said = body
    said = " ".join(said.split())[:400]
    if _OVERFLOW.search(body):
        window = _WINDOW.search(body)
        return ContextOverflow(said, int("".join(window.groups(""))) if window else None)
    return ProviderError(f"The server answered{f' {status}' * bool(status)}: {said}", status)


@contextmanager
def shaped() -> Iterator[None]:
    """Around code that takes a server's JSON on trust."""
    try:
        yield
    except (LookupError, AttributeError, TypeError, ValueError) as error:
        raise ProviderError(f"The server's reply has an unknown shape ({error!r}).", 200) from error
