"""cargo test: passing rows and build progress become counts, provided the totals confirm them."""

import re
from collections import Counter, namedtuple

from sift.codecs.segments import split_after
from sift.presenters import Declined, Output, omitted
from sift.presenters.tools import cargo

_START = re.compile(r"running (\d{1,9}) tests?\n")
_ROW = re.compile(r"test (.+?) \.\.\. (ok|FAILED|ignored)(?:(?<=ignored), .*)?\n")
_QUIET_ROW = re.compile(r"([.iF]+)(?: \d+/\d+)?\n|(.+) --- FAILED\n")
_RESULT = re.compile(
    r"test result: (?:ok|FAILED)\. (\d{1,9}) passed; (\d{1,9}) failed; (\d{1,9}) ig"
)
_FIRST_TEST = re.compile(r"^(?:     Running |   Doc-tests |\n?running \d+ tests?\n)", re.MULTILINE)
_HINTS = (
    "note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace\n",
    "note: Some details are omitted, run with `RUST_BACKTRACE=full` for a verbose backtrace.\n",
)
_MARKS = {".": "ok", "F": "FAILED", "i": "ignored"}
_Row = namedtuple("_Row", "name outcome line")  # No name in a quiet run; no line if it was split.


def present(output: Output) -> list[str]:
    output.decline_for("--format", "--message-format", "--list")
    text = "".join(output.streams)
    if not output.complete or not (_START.search(text) or "error: could not compile" in text):
        raise Declined
    return [_stream(text) for text in output.streams]


def _stream(text: str) -> str:
    # Once a test binary runs, a line like cargo's own may be something that a test printed.
    first = _FIRST_TEST.search(text)
    end = first.start() if first else len(text)
    return cargo.shorten(text[:end]) + "".join(_suites(split_after(text[end:], "\n")))


def _suites(lines: list[str]) -> list[str]:
    shown: list[str] = []
    start = first = None
    for at, line in enumerate(lines):
        if _START.fullmatch(line):
            if start is not None:
                raise Declined
            start, first = at, len(shown) if first is None else first
        elif start is None:
            shown += [line] if line != "\n" else []
        elif _RESULT.match(line):
            shown += _suite(lines[start], lines[start + 1 : at], line)
            start = None
    if start is not None:
        raise Declined
    if first is not None and (
        passed := sum(int(m[1]) for m in map(_RESULT.match, shown[first:]) if m)
    ):
        shown.insert(first, omitted(passed, "passing test"))
    return _without_zeros(shown)


def _without_zeros(lines: list[str]) -> list[str]:
    """The final result stays whole; the earlier ones lose their counts of nothing."""
    results = [at for at, line in enumerate(lines) if _RESULT.match(line)]
    for at in results[:-1]:
        lines[at] = re.sub(r"; 0 (?:ignored|measured|filtered out)", "", lines[at])
    return lines


def _suite(opening: str, body: list[str], result: str) -> list[str]:
    is_quiet = not any(line.startswith("test ") for line in body)
    rows = _quiet_rows(body) if is_quiet else _rows(body)
    seen = Counter(row.outcome for row in rows)
    totals = [int(number) for number in _RESULT.findall(result)[0]]
    names = [row.name for row in rows if row.name]
    if (
        totals != [seen["ok"], seen["FAILED"], seen["ignored"]]
        or len(rows) != int(opening.split()[1])
        or len(names) != len(set(names))
    ):
        raise Declined
    failed = [row.name.removesuffix(" - should panic") for row in rows if row.outcome == "FAILED"]
    silent = {row.line for row in rows if row.outcome == "ok" or not row.name}
    body = [line for at, line in enumerate(body) if at not in silent]
    return [*_without_decoration(body, failed), result]


def _rows(body: list[str]) -> list[_Row]:
    """On one thread and uncaptured, what a test prints comes between its name and its outcome."""
    rows, started = [], ""
    for at, line in enumerate(body):
        if row := _ROW.fullmatch(line):
            rows.append(_Row(row[1], row[2], at))
        elif started and line in ("ok\n", "FAILED\n"):
            rows.append(_Row(started, line[:-1], None))
            started = ""
        elif line.startswith("test ") and " ... " in line:
            started = line[5:].partition(" ... ")[0]
    return rows


def _quiet_rows(body: list[str]) -> list[_Row]:
    end = body.index("failures:\n") if "failures:\n" in body else len(body)
    rows = []
    for at, row in enumerate(map(_QUIET_ROW.fullmatch, body[:end])):
        if row and row[1]:
            rows += [_Row("", _MARKS[mark], at) for mark in row[1]]
        elif row:
            rows.append(_Row(row[2], "FAILED", at))
    return rows


def _without_decoration(body: list[str], failed: list[str]) -> list[str]:
    """Drop the harness's blank lines, its hint, and its second list of the failed tests."""
    recap = ["\n", "failures:\n", *(f"    {name}\n" for name in sorted(failed)), "\n"]
    ending = recap if body[-len(recap) :] == recap else ["\n"]
    if body[-len(ending) :] == ending:
        body = body[: -len(ending)]
    return [
        line
        for line, following in zip(body, [*body[1:], ""], strict=False)
        if line not in _HINTS
        and not (line == "\n" and following.startswith(("failures:\n", "---- ", "thread '")))
    ]
