"""cargo test: passing rows and build progress become counts, provided the totals confirm them."""

import re
from collections import Counter
from itertools import groupby

from sift.codecs.segments import split_after
from sift.presenters import Output, omitted

_EXACT_FLAGS = ("--format", "--message-format", "--list")
_START = re.compile(r"running (\d{1,9}) tests?\n")
_ROW = re.compile(r"test (.+?) \.\.\. (ok|FAILED|ignored)(?:(?<=ignored), .*)?\n")
_RESULT = re.compile(
    r"test result: (?:ok|FAILED)\. (\d{1,9}) passed; (\d{1,9}) failed; (\d{1,9}) ig"
)
_PROGRESS = re.compile(
    r"(?:   Compiling|  Downloaded|       Fresh) [\w-]+ v\d\S*(?: \(.+\))?\n"
    r"| Downloading crates \.\.\.\n"
    r"|    Finished .+ target\(s\) in [\dms. ]+\n"
)
_TARGET = ("     Running ", "   Doc-tests ")
_HINT = "note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace\n"


class _Unconfirmed(Exception):
    """The rows disagree with the totals, or there are no totals."""


def present(output: Output) -> list[str] | None:
    if not output.complete or any(word.startswith(_EXACT_FLAGS) for word in output.argv):
        return None
    streams = [split_after(text, "\n") for text in output.streams]
    if not any(map(_START.fullmatch, streams[0])):
        return None
    try:
        return ["".join(_suites(_without_progress(lines))) for lines in streams]
    except _Unconfirmed:
        return None


def _without_progress(lines: list[str]) -> list[str]:
    # Once a test binary runs, a line like cargo's own may be something that a test printed.
    end = next(
        (at for at, line in enumerate(lines) if line.startswith(_TARGET) or _START.fullmatch(line)),
        0,
    )
    shown: list[str] = []
    for is_progress, same in groupby(lines[:end], key=lambda line: bool(_PROGRESS.fullmatch(line))):
        run = list(same)
        shown += [omitted(len(run), "build line")] if is_progress else run
    return shown + lines[end:]


def _suites(lines: list[str]) -> list[str]:
    shown: list[str] = []
    start = None
    for at, line in enumerate(lines):
        if _START.fullmatch(line):
            if start is not None:
                raise _Unconfirmed
            start = at
        elif start is None:
            shown += [line] if line != "\n" else []
        elif _RESULT.match(line):
            shown += _suite(lines[start], lines[start + 1 : at], line)
            start = None
    if start is not None:
        raise _Unconfirmed
    return shown


def _suite(opening: str, body: list[str], result: str) -> list[str]:
    rows = {at: row for at, row in enumerate(map(_ROW.fullmatch, body)) if row}
    seen = Counter(row[2] for row in rows.values())
    totals = [int(number) for number in _RESULT.findall(result)[0]]
    if (
        totals != [seen["ok"], seen["FAILED"], seen["ignored"]]
        or len(rows) != int(opening.split()[1])
        or len(rows) != len({row[1] for row in rows.values()})
    ):
        raise _Unconfirmed
    failed = [row[1].removesuffix(" - should panic") for row in rows.values() if row[2] == "FAILED"]
    body = [line for at, line in enumerate(body) if at not in rows or rows[at][2] != "ok"]
    notice = [omitted(seen["ok"], "passing test")] if seen["ok"] else []
    return [*notice, *_without_decoration(body, failed), result]


def _without_decoration(body: list[str], failed: list[str]) -> list[str]:
    """Drop the harness's blank lines, its hint, and its second list of the failed tests."""
    recap = ["\n", "failures:\n", *(f"    {name}\n" for name in sorted(failed)), "\n"]
    ending = recap if body[-len(recap) :] == recap else ["\n"]
    if body[-len(ending) :] == ending:
        body = body[: -len(ending)]
    return [
        line
        for line, following in zip(body, [*body[1:], ""], strict=False)
        if line != _HINT
        and not (line == "\n" and following.startswith(("failures:\n", "---- ", "thread '")))
    ]
