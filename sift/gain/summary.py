"""Totals over records: overall, by command and by period."""

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date, timedelta

from sift.gain.records import Filter, History, Record

# Each kind of period, and the name of the one that holds a day.
PERIODS: dict[str, Callable[[date], str]] = {
    "daily": date.isoformat,
    "weekly": lambda day: (day - timedelta(day.weekday())).isoformat(),
    "monthly": lambda day: day.isoformat()[:7],
}


@dataclass
class Totals:
    runs: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    reasons: Counter[str] = field(default_factory=Counter)  # Of the unmeasured runs.

    def add(self, record: Record) -> None:
        self.runs += 1
        if record.input_tokens is None or record.output_tokens is None:
            self.reasons[record.unmeasured or "unknown"] += 1
        else:
            self.input_tokens += record.input_tokens
            self.output_tokens += record.output_tokens

    @property
    def unmeasured_runs(self) -> int:
        return self.reasons.total()

    @property
    def measured_runs(self) -> int:
        return self.runs - self.unmeasured_runs

    @property
    def saved_tokens(self) -> int:
        return self.input_tokens - self.output_tokens

    @property
    def saved_percent(self) -> float | None:
        return round(100 * self.saved_tokens / self.input_tokens, 1) if self.input_tokens else None


@dataclass(frozen=True)
class Report:
    chosen: Filter
    span: tuple[date, date] | None
    totals: Totals
    commands: dict[str, Totals]  # Those that saved most come first.
    periods: dict[str, dict[str, Totals]]
    history: list[Record] | None
    unreadable_lines: int
    newer_lines: int


def summarise(
    history: History, chosen: Filter, kinds: list[str], listed: bool, limit: int | None
) -> Report:
    records = [record for record in history.records if chosen.accepts(record)]
    totals = Totals()
    commands: dict[str, Totals] = defaultdict(Totals)
    periods: dict[str, dict[str, Totals]] = {kind: defaultdict(Totals) for kind in kinds}
    for record in records:
        totals.add(record)
        commands[record.command].add(record)
        for kind, buckets in periods.items():
            buckets[PERIODS[kind](_day(record))].add(record)
    return Report(
        chosen,
        (_day(records[0]), _day(records[-1])) if records else None,
        totals,
        dict(sorted(commands.items(), key=lambda item: (-item[1].saved_tokens, item[0]))),
        periods,
        records[-(limit or 0) :] if listed else None,
        history.unreadable_lines,
        history.newer_lines,
    )


def _day(record: Record) -> date:
    return date(1970, 1, 1) + timedelta(milliseconds=record.time_ms)
