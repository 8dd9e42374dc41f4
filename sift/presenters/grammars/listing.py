"""Path lists: each directory is named once, before its entries. No path is dropped."""

import re
from collections.abc import Iterable, Iterator

from sift.presenters import Declined

Row = tuple[str, str]  # A path, and any value that belongs to it.

_GROUP = re.compile(r"(\S*[/\\]): (\S+(?: \S+)+)\n")
_NAMES_IN_A_LINE = 100  # A budget keeps or cuts whole lines.


def by_directory(rows: Iterable[Row | str], *, ordered: bool = False) -> Iterator[str]:
    """Lines such as `src/: a.py b.py`, or with values `src/: a.py=12 b.py=7`.

    A string is a line that is no row. It keeps its place, so groups end at it. With `ordered`, only
    neighbours are grouped. Declines unless every line reads back as the rows that it stands for.
    """
    groups: dict[str, list[str]] = {}
    for row in rows:
        if isinstance(row, str):
            yield from _lines(groups)
            yield _checked(row, [row.removesuffix("\n")])
            continue
        path, value = row
        entry = f"{path}={value}" if value else path
        # White space would hide where a name ends, so such a path gets a line to itself.
        directory = _directory(path) if is_word(entry) else entry
        if ordered and directory not in groups:
            yield from _lines(groups)
        groups.setdefault(directory, []).append(entry)
    yield from _lines(groups)


def read(line: str) -> list[str]:
    """The entries that a reader takes a line to stand for, each with its directory."""
    group = _GROUP.fullmatch(line)
    if not group:
        return [line.removesuffix("\n")]
    return [group[1] + name for name in group[2].split(" ")]


def is_word(name: str) -> bool:
    return bool(name) and name.isprintable() and " " not in name and '"' not in name


def has_directory(path: str) -> bool:
    return bool(_directory(path))


def _directory(path: str) -> str:
    """Up to the last separator, unless the path ends with that one."""
    separator = "/" if "/" in path else "\\"
    return path[: path.rfind(separator, 0, -1) + 1]


def _lines(groups: dict[str, list[str]]) -> Iterator[str]:
    for directory, entries in groups.items():
        for start in range(0, len(entries), _NAMES_IN_A_LINE):
            yield from _joined(directory, entries[start : start + _NAMES_IN_A_LINE])
    groups.clear()


def _joined(directory: str, entries: list[str]) -> list[str]:
    if len(entries) == 1 or not is_word(entries[0]):
        return [_checked(f"{entry}\n", [entry]) for entry in entries]
    names = " ".join(entry.removeprefix(directory) for entry in entries)
    if not directory:
        return [_checked(f"./: {names}\n", [f"./{entry}" for entry in entries])]
    return [_checked(f"{directory}: {names}\n", entries)]


def _checked(line: str, entries: list[str]) -> str:
    if read(line) != entries:
        raise Declined
    return line
