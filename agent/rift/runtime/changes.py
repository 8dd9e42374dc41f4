"""Changes to text files: made atomically, and journalled so that a turn can be taken back."""

import codecs
import difflib
import os
import sys
import threading
import uuid
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from rift.errors import ToolError

MAX_BYTES = 16 << 20
MAX_TURNS = 20
_MOST_COMPARED = 5000  # Lines. Comparing is quadratic, so more than this becomes one segment.
_MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}


@dataclass(frozen=True)
class Change:
    """The texts have the file's own line ends, and no BOM."""

    path: str
    old: str | None  # None if there is no such file.
    new: str

    def segments(self) -> list[tuple[list[str], list[str]]]:
        """The lines before and after, in runs that are the same or differ."""
        old, new = self.old.split("\n") if self.old else [], self.new.split("\n")
        head = common_start(old, new)
        tail = common_start(old[head:][::-1], new[head:][::-1])
        was, now = old[head : len(old) - tail], new[head : len(new) - tail]
        middle = [(was, now)]
        if len(was) + len(now) <= _MOST_COMPARED:
            codes = difflib.SequenceMatcher(None, was, now).get_opcodes()
            middle = [(was[a:b], now[c:d]) for _, a, b, c, d in codes]
        runs = [(old[:head], new[:head]), *middle, (old[len(old) - tail :], new[len(new) - tail :])]
        return [run for run in runs if any(run)]

    def diff(self, context: int = 2) -> list[str]:
        lines, number, runs = [], 1, self.segments()
        for at, (old, new) in enumerate(runs):
            if old != new:
                lines += [f"@@ line {number} @@"] * (at == 0)
                if at == len(runs) - 1:  # The empty piece after a last line end is no line.
                    old, new = (side[: -1 if side[-1:] == [""] else None] for side in (old, new))
                lines += [*(f"-{line}" for line in old), *(f"+{line}" for line in new)]
            else:
                after = old[:context] if at else []
                lines += [f" {line}" for line in after]
                if at < len(runs) - 1:
                    start = max(len(old) - context, len(after))
                    lines += [f"@@ line {number + start} @@"] * (not at or start > len(after))
                    lines += [f" {line}" for line in old[start:]]
            number += len(new)
        return [line.removesuffix("\r") for line in lines]

    def counts(self) -> tuple[int, int]:
        """Lines added, and lines removed."""
        marks = [line[:1] for line in self.diff(0)]
        return marks.count("+"), marks.count("-")


def common_start(old: Sequence[object], new: Sequence[object]) -> int:
    pairs = enumerate(zip(old, new, strict=False))
    return next((at for at, (a, b) in pairs if a != b), min(len(old), len(new)))


def read_bytes(path: str | Path) -> bytes | None:
    path = Path(path)
    if not path.exists():
        return None
    if not path.is_file():
        raise ToolError(f"{path} is {'a directory' if path.is_dir() else 'not a regular file'}.")
    if path.stat().st_size > MAX_BYTES:
        raise ToolError(f"{path} is over {MAX_BYTES >> 20} MiB. Use bash to see part of it.")
    return path.read_bytes()


def _codec(data: bytes) -> tuple[bytes, str]:
    return next((pair for pair in _MARKS.items() if data.startswith(pair[0])), (b"", "utf-8"))


def read_text(path: str | Path) -> str | None:
    """Bytes that are not UTF-8 become surrogates, so that an edit elsewhere keeps them."""
    return _decoded(read_bytes(path), path)


def _decoded(data: bytes | None, path: str | Path) -> str | None:
    if data is None:
        return None
    mark, encoding = _codec(data)
    with suppress(UnicodeError):
        if "\0" not in (text := data[len(mark) :].decode(encoding, "surrogateescape")):
            return text
    raise ToolError(f"{path} is not a text file.")


def write_atomically(path: str | Path, data: bytes, mode: int = 0o666) -> None:
    """A link stays a link, and an existing file keeps its mode and, if possible, its owner."""
    target = Path(os.path.realpath(path))
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f".rift-{uuid.uuid4().hex[:12]}")
    old = target.stat() if target.exists() else None
    try:
        first_mode = 0o600 if old else mode
        with open(
            partial, "xb", opener=lambda name, flags: os.open(name, flags, first_mode)
        ) as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if old:
            if sys.platform != "win32":
                with suppress(OSError):
                    os.chown(partial, old.st_uid, old.st_gid)
            partial.chmod(old.st_mode)
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


@dataclass
class _Turn:
    start: int  # The number of messages before it.
    before: dict[str, bytes | None] = field(default_factory=dict)
    after: dict[str, bytes] = field(default_factory=dict)
    overtaken: set[str] = field(default_factory=set)  # Changed by another between two edits.


class Journal:
    """What write and edit changed in the last turns. Shell commands are outside it."""

    def __init__(self) -> None:
        self._turns: deque[_Turn] = deque([_Turn(0)], MAX_TURNS)
        self._lock = threading.Lock()

    def begin(self, start: int) -> None:
        self._turns.append(_Turn(start))

    def apply(self, change: Change) -> None:
        path = os.path.realpath(change.path)
        with self._lock:
            if _decoded(before := read_bytes(path), path) != change.old:
                raise ToolError(f"{change.path} has just changed. Read it again.")
            if before is not None and not os.access(path, os.W_OK):
                raise ToolError(f"{change.path} is read-only.")
            mark, encoding = _codec(before or b"")
            write_atomically(path, after := mark + change.new.encode(encoding, "surrogateescape"))
            turn = self._turns[-1]
            if turn.after.get(path, before) != before:
                turn.overtaken.add(path)
            turn.before.setdefault(path, before)
            turn.after[path] = after

    def last_edit(self) -> int | None:
        """Where the latest turn that changed a file starts."""
        return next((turn.start for turn in reversed(self._turns) if turn.before), None)

    def conflicts(self, start: int) -> list[str]:
        """Files in which reverting from `start` would also lose someone else's change."""
        expected: dict[str, bytes | None] = {}
        found: set[str] = set()
        for turn in (turn for turn in self._turns if turn.start >= start):
            found |= turn.overtaken
            found |= {path for path, old in turn.before.items() if expected.get(path, old) != old}
            expected |= turn.after
        return sorted(found | {path for path, data in expected.items() if read_bytes(path) != data})

    def revert(self, start: int) -> list[str]:
        paths: set[str] = set()
        with self._lock:
            for turn in (turn for turn in reversed(self._turns) if turn.start >= start):
                for path, data in turn.before.items():
                    if data is None:
                        Path(path).unlink(missing_ok=True)
                    else:
                        write_atomically(path, data)
                paths.update(turn.before)
                turn.before, turn.after, turn.overtaken = {}, {}, set()
        return sorted(paths)

    def forget(self, start: int) -> None:
        self._turns = deque(
            [turn for turn in self._turns if turn.start < start] or [_Turn(0)], MAX_TURNS
        )
