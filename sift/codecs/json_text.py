"""JSON handled as text, so that every number and string keeps its spelling."""

import json
import re
from itertools import accumulate

from sift.codecs import frame
from sift.errors import RestoreError

MAX_BYTES = 16 << 20
MAX_DEPTH = 64

_STRING = re.compile(r'("[^"\\]*+(?:\\.[^"\\]*+)*+")')
_NOT_BRACKETS = bytes(byte for byte in range(256) if byte not in b"[]{}")
_STEP = {ord("["): 1, ord("{"): 1, ord("]"): -1, ord("}"): -1}
_read_value = json.JSONDecoder(parse_int=len, parse_float=len).raw_decode


def minified(text: str, max_depth: int = MAX_DEPTH) -> str:
    if frame.size(text) > MAX_BYTES:
        raise RestoreError(f"the JSON is larger than the limit of {MAX_BYTES >> 20} MiB")
    frame.load(text, number=len)
    parts = _STRING.split(text)
    between = "".join('"'.join(parts[::2]).split())
    brackets = between.encode().translate(None, _NOT_BRACKETS)
    if max(accumulate(map(_STEP.__getitem__, brackets)), default=0) > max_depth:
        raise RestoreError(f"the JSON is nested deeper than the limit of {MAX_DEPTH} levels")
    parts[::2] = between.split('"')
    return "".join(parts)


def minified_or_none(text: str) -> str | None:
    try:
        return minified(text)
    except RestoreError:
        return None


def parts(container: str) -> list[str]:
    """A minified array's items, or an object's keys and values in turn."""
    found = []
    at = 1
    while at < len(container) - 1:
        end = _read_value(container, at)[1]
        found.append(container[at:end])
        at = end + 1
    return found


def is_scalar(value: str) -> bool:
    return value[0] not in "[{"


def members(value: str, *names: str) -> list[str]:
    """The values in a minified object that has exactly these keys, in any order."""
    found = parts(value) if value[0] == "{" else []
    by_name = dict(zip(map(json.loads, found[::2]), found[1::2], strict=True))
    if by_name.keys() != set(names):
        raise RestoreError(f"the body is not an object with only {' and '.join(names)}")
    return [by_name[name] for name in names]


def table(value: str) -> tuple[list[str], list[list[str]]] | None:
    """The keys and rows of an array whose objects all have the same keys in the same order."""
    if not value.startswith("[{"):
        return None
    keys: list[str] = []
    rows: list[list[str]] = []
    for item in parts(value):
        cells = parts(item) if item[0] == "{" else []
        if not cells or (rows and cells[::2] != keys):
            return None
        keys = cells[::2]
        rows.append(cells[1::2])
    return keys, rows


def check_table_size(keys: list[str], rows: int, cell_bytes: int) -> None:
    row_bytes = 2 + max(sum(frame.size(key) + 2 for key in keys), 1)
    frame.check_size(1 + rows * row_bytes + cell_bytes, MAX_BYTES)


def object_of(keys: list[str], values: list[str]) -> str:
    return "{" + ",".join(map(":".join, zip(keys, values, strict=True))) + "}"
