"""git's stat blocks: files under their directories, and each bar as just its signs."""

import re
from itertools import groupby

from sift.presenters.grammars import listing

_ROW = re.compile(r" (\S(?:.*\S)?) +\| +(\d+|Bin(?: \d+ -> \d+ bytes)?|Unmerged) ?(\+*)(-*)\n")
_MODE = re.compile(r" ((?:create|delete) mode \d{6}) (.+)\n")


def shorten(lines: list[str]) -> list[str]:
    rows: list[listing.Row | str] = []
    for action, same in groupby(lines, key=lambda line: (mode := _MODE.match(line)) and mode[1]):
        run = list(same)
        if action and len(run) > 1:
            paths = [(line[len(action) + 2 : -1], "") for line in run]
            rows += [f"{action}:\n", *(f" {line}" for line in listing.by_directory(paths))]
        else:
            rows += map(_row, run)
    return list(listing.by_directory(rows))


def _row(line: str) -> listing.Row | str:
    if "|" not in line or len(line) > 1000 or not (row := _ROW.fullmatch(line)):
        return line
    path, changes = row[1], row[2] + row[3][:1] + row[4][:1]
    return (path, changes) if " " not in path + changes else f"{path} | {changes}\n"
