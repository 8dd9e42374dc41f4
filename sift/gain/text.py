"""The report for a person."""

import click

from sift.gain import layout
from sift.gain.layout import bar, counted, number, percent
from sift.gain.records import Filter, Record
from sift.gain.summary import Report, Totals

_TOP = 10
_PERIOD_HEADS = {"daily": "Day (UTC)", "weekly": "Week from", "monthly": "Month"}
_REASONS = {
    "binary": "not text",
    "closed": "a stream was closed",
    "disabled": "sift was disabled",
    "excluded": "excluded in config",
    "fault": "a fault in sift",
    "large": "too large",
    "raw": "asked for raw",
    "small": "under 64 bytes",
    "signal": "interrupted",
    "streamed": "still running, so streamed",
    "terminal": "on a terminal",
    "view": "an explicit view",
}


def render(report: Report, *, graph: bool) -> str:
    if report.totals.runs:
        parts = [_headline(report), _savers(report.commands), _unmeasured(report.commands)]
        parts += [_periods(kind, buckets, graph) for kind, buckets in report.periods.items()]
        parts.append(_history(report.history) if report.history else "")
        parts.append("Exact o200k_base tokens of command output, not of a whole conversation.")
    elif report.chosen == Filter():
        parts = ["Nothing is recorded yet. Try: sift run --capture -- git status"]
    else:
        parts = ["No record matches."]
    if report.unreadable_lines:
        parts.append(f"Skipped {counted(report.unreadable_lines, 'unreadable line')}.")
    if report.newer_lines:
        parts.append(f"Skipped {counted(report.newer_lines, 'record')} written by a newer sift.")
    return layout.page(parts)


def _headline(report: Report) -> str:
    totals = report.totals
    saved = f"sift saved {counted(totals.saved_tokens, 'token')}"
    if totals.input_tokens:
        saved += f" ({percent(totals.saved_percent)})"
    scope = [
        " to ".join(dict.fromkeys(map(str, report.span or ()))),
        layout.printable(report.chosen.project or "all projects"),
        f"{counted(totals.runs, 'run')}, {totals.measured_runs:,} measured",
    ]
    lines = [click.style(saved, fg="green", bold=True), " · ".join(scope)]
    if totals.input_tokens:
        width = len(number(totals.input_tokens))
        lines.append("")
        for name, count in (("before", totals.input_tokens), ("after", totals.output_tokens)):
            lines.append(f"{name:6}  {count:{width},}  {bar(count, totals.input_tokens, 48)}")
    return "\n".join(lines)


def _savers(commands: dict[str, Totals]) -> str:
    rows = [(name, totals) for name, totals in commands.items() if totals.measured_runs]
    if len(rows) > _TOP + 1:  # Fold the rest into one row, so that the rows add up to the total.
        rest = [totals for _, totals in rows[_TOP:]]
        others = Totals(
            sum(totals.measured_runs for totals in rest),
            sum(totals.input_tokens for totals in rest),
            sum(totals.output_tokens for totals in rest),
        )
        rows[_TOP:] = [(f"({len(rest)} others)", others)]
    return _totals_table("Saves most", rows, graph=True) if rows else ""


def _periods(kind: str, buckets: dict[str, Totals], graph: bool) -> str:
    return _totals_table(_PERIOD_HEADS[kind], list(buckets.items()), graph=graph)


def _totals_table(head: str, rows: list[tuple[str, Totals]], *, graph: bool) -> str:
    most = max(totals.saved_tokens for _, totals in rows)
    cells = [
        [
            name,
            number(totals.measured_runs),
            number(totals.input_tokens),
            number(totals.output_tokens),
            number(totals.saved_tokens),
            percent(totals.saved_percent),
            bar(totals.saved_tokens, most, 16) if graph else "",
        ]
        for name, totals in rows
    ]
    return layout.table([head, "Runs", "Before", "After", "Saved", "", ""], cells, "<>>>>><")


def _unmeasured(commands: dict[str, Totals]) -> str:
    passed = [(name, totals.reasons) for name, totals in commands.items() if totals.reasons]
    passed.sort(key=lambda row: row[1]["small"] - row[1].total())  # Tiny output is no lost saving.
    cells = [
        [
            name,
            number(reasons.total()),
            "; ".join(_REASONS.get(reason, reason) for reason, _ in reasons.most_common()),
        ]
        for name, reasons in passed[:_TOP]
    ]
    if rest := passed[_TOP:]:
        cells.append([f"({len(rest)} more)", number(sum(row[1].total() for row in rest)), ""])
    return (
        layout.table(["Passed through, unmeasured", "Runs", "Why"], cells, "<><") if cells else ""
    )


def _history(records: list[Record]) -> str:
    cells = [
        [
            layout.moment(record.time_ms),
            record.command,
            record.source,
            number(record.exit_code),
            number(record.input_tokens),
            number(record.output_tokens),
            record.unmeasured or record.presenter or record.encoding or "unchanged",
        ]
        for record in records
    ]
    heads = ["Time (UTC)", "Command", "Source", "Status", "Before", "After", "How"]
    return layout.table(heads, cells, "<<<>>><")
