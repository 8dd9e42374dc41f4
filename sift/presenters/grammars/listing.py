"""Path lists: each directory is named once, before its entries. No path is dropped."""

from collections.abc import Iterable, Iterator

Row = tuple[str, str]  # A path, and any value that belongs to it.


def by_directory(rows: Iterable[Row | str], *, ordered: bool = False) -> Iterator[str]:
    """Lines such as `src/: a.py b.py`, or with values `src/: a.py=12 b.py=7`.

    A string is a line that is no row. It keeps its place, so groups end at it. With `ordered`, only
    neighbours are grouped.
    """
    groups: dict[str, list[str]] = {}
    for row in rows:
        if isinstance(row, str):
            yield from _lines(groups)
            yield row
            continue
        path, value = row
        cut = path.rfind("/", 0, -1) + 1
        suffix = f"={value}" if value else ""
        # White space would hide where a name ends, so such a path gets a line to itself.
        directory = path[:cut] if is_word(path) else f"\0{len(groups)}"
        if ordered and directory not in groups:
            yield from _lines(groups)
        groups.setdefault(directory, []).append((path[cut:] if is_word(path) else path) + suffix)
    yield from _lines(groups)


def is_word(name: str) -> bool:
    return bool(name) and name.isprintable() and " " not in name and '"' not in name


def _lines(groups: dict[str, list[str]]) -> Iterator[str]:
    for directory, names in groups.items():
        if directory.startswith("\0"):
            yield f"{names[0]}\n"
        elif len(names) == 1:
            yield f"{directory}{names[0]}\n"
        else:
            yield f"{directory or './'}: {' '.join(names)}\n"
    groups.clear()
