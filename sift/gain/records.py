"""Read the usage history. A line that cannot be read is counted, and costs no other line."""

import json
from dataclasses import dataclass, field, fields

from sift.state import usage

_YEAR_9999 = 253_370_764_800_000


@dataclass(frozen=True, slots=True)
class Record:
    time_ms: int
    source: str
    command: str
    project: str | None = None
    exit_code: int | None = None
    duration_ms: int | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    presenter: str | None = None
    encoding: str | None = None
    unmeasured: str | None = None

    @property
    def saved_tokens(self) -> int | None:
        if self.input_tokens is None or self.output_tokens is None:
            return None
        return self.input_tokens - self.output_tokens


@dataclass(frozen=True)
class Filter:
    since: int | None = None
    until: int | None = None
    command: str | None = None
    source: str | None = None
    project: str | None = None

    def accepts(self, record: Record) -> bool:
        return (
            (self.since is None or self.since <= record.time_ms)
            and (self.until is None or record.time_ms < self.until)
            and self.command in (None, record.command)
            and self.source in (None, record.source)
            and self.project in (None, record.project)
        )


@dataclass
class History:
    records: list[Record] = field(default_factory=list)
    unreadable_lines: int = 0
    newer_lines: int = 0  # In a format that a later sift wrote.


_TYPES = {each.name: each.type for each in fields(Record)}


def load() -> History:
    history = History()
    for path in usage.paths():
        try:
            with open(path, "rb") as file:
                for line in filter(bytes.strip, file):
                    _add(line, history)
        except FileNotFoundError:
            continue
    history.records.sort(key=lambda record: record.time_ms)
    return history


def _add(line: bytes, history: History) -> None:
    try:
        found = json.loads(line)
        if found["version"] > usage.VERSION:
            history.newer_lines += 1
            return
        values = {name: found.get(name) for name in _TYPES}
        well_typed = all(isinstance(values[name], kind) for name, kind in _TYPES.items())  # type: ignore[arg-type]
    except (ValueError, LookupError, TypeError, RecursionError):
        well_typed = False
    if well_typed and 0 <= values["time_ms"] < _YEAR_9999:
        history.records.append(Record(**values))
    else:
        history.unreadable_lines += 1
