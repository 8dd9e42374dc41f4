"""One JSON line for each attempt: counts and a status, never a task, passage, path or key."""

import json
import os
import time
from dataclasses import asdict, dataclass, field, fields

from sift import state
from sift.state.lock import Lock

VERSION = 1
MAX_BYTES = 1 << 20


@dataclass
class Receipt:
    mode: str
    status: str = "fault"
    time_ms: int = field(default_factory=lambda: time.time_ns() // 1_000_000)
    model: str | None = None
    passages: int | None = None
    required: int | None = None
    kept: int | None = None
    latency_ms: int | None = None  # Set only if a request was made.
    model_input_tokens: int | None = None
    model_output_tokens: int | None = None
    ordinary_tokens: int | None = None
    semantic_tokens: int | None = None


_TYPES = {each.name: each.type for each in fields(Receipt)}


def path() -> str:
    return os.path.join(state.state_dir(), "semantic.jsonl")


def write(receipt: Receipt) -> None:
    """Append a receipt. Best effort, like the usage history."""
    known = {name: value for name, value in asdict(receipt).items() if value is not None}
    line = json.dumps({"version": VERSION, **known}, separators=(",", ":"))
    try:
        with Lock(f"{path()}.lock", patience=0.1):
            if state.append_line(path(), f"{line}\n".encode()) >= MAX_BYTES:
                os.replace(path(), f"{path()}.1")
    except OSError:
        pass


def load() -> tuple[list[Receipt], int]:
    """The receipts, oldest first, and the number of lines that cannot be read."""
    found: list[Receipt | None] = []
    for name in filter(os.path.isfile, (f"{path()}.1", path())):
        with open(name, "rb") as file:
            found += map(_parsed, filter(bytes.strip, file))
    return [each for each in found if each], found.count(None)


def _parsed(line: bytes) -> Receipt | None:
    try:
        found = json.loads(line)
        values = {name: found.get(name) for name in _TYPES}
    except (ValueError, AttributeError, RecursionError):
        return None
    well_typed = all(isinstance(values[name], kind) for name, kind in _TYPES.items())  # type: ignore[arg-type]
    return Receipt(**values) if well_typed and found.get("version") == VERSION else None
