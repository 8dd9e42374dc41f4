"""`sift summary`, `err` and `test`: some lines of one stream, with each gap labelled."""

import re
from collections.abc import Iterable
from io import BytesIO

ERRORS = ["error", "err!", "warn", "fail", "fatal", "panic", "exception", "traceback", "abort"]
ERRORS += ["denied", "not found", "no such", "cannot", "undefined", "segmentation fault"]
TESTS = [*ERRORS, "assert", "expected", "not ok", "✕", "✖", "✗", "●"]
TESTS += ["test result", "tests:", "passed", "passing", "skipped"]


def ends(data: bytes, count: int) -> bytes:
    """The first and the last `count` lines."""
    lines = _lines(data)
    if len(lines) <= 2 * count:
        return data
    return _joined(lines, [(0, count), (len(lines) - count, len(lines))])


def around(data: bytes, keywords: Iterable[str], context: int) -> bytes:
    """Lines that hold a keyword in any letter case, and `context` lines on either side."""
    search = re.compile("|".join(map(re.escape, keywords)).encode()).search
    lines = _lines(data)
    spans = [
        (at - context, at + context + 1) for at, line in enumerate(lines) if search(line.lower())
    ]
    return _joined(lines, spans) if spans else data


def _lines(data: bytes) -> list[bytes]:
    """The lines of an output. None at all for what is not text, which then stays whole."""
    try:
        data.decode()
    except UnicodeDecodeError:
        return []
    return [] if b"\0" in data else BytesIO(data).readlines()


def _joined(lines: list[bytes], spans: list[tuple[int, int]]) -> bytes:
    """The lines in `spans`, which are in order and may overlap or overhang."""
    shown = []
    done = 0
    for start, end in [*spans, (len(lines), len(lines))]:
        if start == done + 1:
            shown.append(b"[sift omitted 1 line: %d]\n" % start)
        elif start > done:
            shown.append(b"[sift omitted %d lines: %d-%d]\n" % (start - done, done + 1, start))
        shown += lines[max(start, done) : end]
        done = end
    return b"".join(shown)
