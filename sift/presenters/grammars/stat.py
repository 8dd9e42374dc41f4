"""git's stat blocks: files under their directories, and each bar as just its signs."""

import re
from itertools import groupby

from sift.presenters.grammars import listing

_ROW = re.compile(
    r"""\ (?P<path>\S.{0,999}?)(?<!\ )\ ++\|\ ++
    (?P<size>\d+|Bin(?:\ \d+\ ->\ \d+\ bytes)?|Unmerged)
    \ ?(?P<added>\+*+)(?P<removed>-*+)\n""",
    re.VERBOSE,
)
_SUMMARY = re.compile(r" (\d{1,9}) files? changed\b")
_MODE = re.compile(r" ((?:create|delete) mode \d{6}) .+\n")
_FEWEST_ALONE = 3  # Rows that are evidence even without their summary.


def shorten(lines: list[str]) -> list[str]:
    """Shorten each stat block among these lines. Nothing else changes."""
    runs = [(kind, list(same)) for kind, same in groupby(lines, key=_kind)]
    shown: list[str] = []
    after_summary = False
    for at, (kind, run) in enumerate(runs):
        following = runs[at + 1][1][0] if at + 1 < len(runs) else ""
        if kind == "row" and _is_block(run, following):
            shown += listing.by_directory(map(_row, run))
        elif " mode " in kind and after_summary and len(run) > 1:
            paths = [(line[len(kind) + 2 : -1], "") for line in run]
            shown += [f"{kind}:\n", *(f" {line}" for line in listing.by_directory(paths))]
        else:
            shown += run
        after_summary = after_summary or kind == "summary"
    return shown


def _kind(line: str) -> str:
    """`row`, `summary`, an action such as `create mode 100644`, or nothing."""
    if not line.startswith(" "):
        return ""
    if " | " in line and _ROW.fullmatch(line):
        return "row"
    if _SUMMARY.match(line):
        return "summary"
    mode = _MODE.fullmatch(line)
    return mode[1] if mode else ""


def _is_block(rows: list[str], following: str) -> bool:
    """Whether git's summary covers these rows, or they line up and have bars as only its own do."""
    if summary := _SUMMARY.match(following):
        return len(rows) <= int(summary[1])
    with_bars = sum(row.endswith(("+\n", "-\n")) for row in rows)
    return with_bars >= _FEWEST_ALONE and len({row.rindex("|") for row in rows}) == 1


def _row(line: str) -> listing.Row | str:
    row = _ROW.fullmatch(line)
    assert row
    changes = row["size"] + row["added"][:1] + row["removed"][:1]
    if listing.is_word(row["path"] + changes) and "=" not in row["path"]:
        return row["path"], changes
    return f"{row['path']} | {changes}\n"
