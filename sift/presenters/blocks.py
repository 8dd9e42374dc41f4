"""Where one command's output starts and ends, among that of the other commands in its line."""

import re

from sift.presenters.routing import Route

_FEWEST_PLAIN_ROWS = 3
_HUNK = re.compile(r"@@ -\d+(?:,(\d{1,9}))? \+\d+(?:,(\d{1,9}))? @@")


class Place:
    """Where a command stands among those that share a stretch of output."""

    def __init__(self, *, is_next: bool, is_last: bool, is_beside_file: bool) -> None:
        self.is_next = is_next  # No earlier command can have written the lines that are left.
        self.is_last = is_last
        self.is_beside_file = is_beside_file  # Another of the commands may print a file.


class _Shape:
    """How a tool's output looks. Either `row` or `closing` says where it ends."""

    def __init__(self, opening: str = "", row: str = "", closing: str = "") -> None:
        self.opening = opening  # A first line that only this tool prints.
        self.row = row  # Any of its lines.
        self.closing = closing  # Its last line.


_MODE = r"[-bcdlps][-rwxsStT]{9}"
_STAT = r"\ \S.*\ \|\ +(?:\d|Bin)|\ \d+\ files?\ changed|\ (?:create|delete|rename)\s"
_GIT_LOG = rf"""
      commit\ [0-9a-f]{{7}} | (?:Author|Commit)(?:Date)?:\s | (?:Date|Merge):\s | {_STAT}
    | diff\ --git\s | index\s | ---\s | \+\+\+\s | (?:old|new|deleted)\ (?:file\ )?mode\s
    | Binary\ files\s | similarity\ index\s | (?:rename|copy)\ (?:from|to)\s | \\\ No\ newline
"""
_GIT_STATUS = r"""
      On\ branch\s | HEAD\ detached\s | Your\ branch\s | and\ have\ \d | No\ commits\ yet
    | Changes\ (?:to\ be|not\ staged) | (?:Untracked|Ignored)\ files: | Unmerged\ paths:
    | You\ (?:have|are)\s | \ \ \((?:use|fix|commit|all)\s | \t\S
    | no(?:thing|\ changes)\ (?:to\ commit|added) | $
"""
_SHAPES = {
    "columns": _Shape(r"(?:USER|UID)\ +PID\ ", r"(?:USER|UID)\ +PID\ |\S+\ +\d+\ +\d"),
    "git-blame": _Shape(row=r"\^?[0-9a-f]{7,40}\ .*\ \d+\)"),
    "git-log": _Shape(rf"commit\ [0-9a-f]{{40}}\b|diff\ --git\ |{_STAT}", _GIT_LOG),
    "git-status": _Shape(r"On\ branch\ \S+$|HEAD\ detached\ ", _GIT_STATUS),
    "ls": _Shape(r"total\ [\d.,]+[KMG]?$", rf"total\ \S+$|{_MODE}"),
    "pip": _Shape(r"Package\ +Version", r"Package\ +Version|-+\ -+|[\w.-]+\ +\d\S*(?:\ .*)?$"),
    "pytest": _Shape(r"=+\ test\ session\ starts\ =+$", closing=r"=+\ .*\ in\ [\d.]+s\b.*=$"),
    "search": _Shape(row=r"[^\s:]*[./][^\s:]*?(?::\d+:|-\d+-)|--$"),
    "sql": _Shape(closing=r"\(\d+\ rows?\)$"),
    "tree": _Shape(closing=r"\d+\ director(?:y|ies),\ \d+\ files?$"),
}
# A printed file could hold these too.
_PLAIN_SHAPES = {
    "paths": _Shape(row=r"[\w.@~/-]*/[^\s:]*$"),
    "sizes": _Shape(row=r"\ *\d[\d.,]*[KMGT]?[\ \t]+\S"),
}
_ONE_LINE_JSON = r"""(?:\[?\{".*\}\]?)$"""
_JSON = _Shape(rf"[\[{{]$|{_ONE_LINE_JSON}", closing=rf"[\]}}]$|{_ONE_LINE_JSON}")


def find(route: Route, lines: list[str], start: int, place: Place) -> range | None:
    """The lines from `start` on that this command wrote, if their shape shows it."""
    name = route.presenter or ""
    shapes = [_SHAPES.get(name)]
    if not place.is_beside_file:
        shapes.append(_PLAIN_SHAPES.get(name))
        if route.files is None and (not name or "json" in " ".join(route.argv) or name == "http"):
            shapes.append(_JSON)
    blocks = (_block(shape, lines, start, place) for shape in shapes if shape)
    return next(filter(None, blocks), None)


def _block(shape: _Shape, lines: list[str], start: int, place: Place) -> range | None:
    if shape.opening:
        opening = re.compile(shape.opening, re.VERBOSE)
        latest = min(start + 1, len(lines)) if place.is_next else len(lines)
        first = next((at for at in range(start, latest) if opening.match(lines[at])), None)
        return None if first is None else range(first, _end(shape, lines, first))
    block = range(0)
    if place.is_next:
        block = range(start, _end(shape, lines, start))
    elif place.is_last and shape.row:
        block = range(_start_of_ending(shape, lines, start), len(lines))
    return block if len(block) >= _FEWEST_PLAIN_ROWS else None


def _end(shape: _Shape, lines: list[str], first: int) -> int:
    """The index after a block's last line, or `first` if there is no such block."""
    if shape.closing:
        closing = re.compile(shape.closing, re.VERBOSE)
        return next((at + 1 for at in range(first, len(lines)) if closing.match(lines[at])), first)
    row = re.compile(shape.row, re.VERBOSE)
    is_git_log = shape.row is _GIT_LOG
    in_message = False
    at = first
    while at < len(lines):
        line = lines[at]
        if is_git_log and (hunk := _HUNK.match(line)):
            at = _hunk_end(lines, at + 1, int(hunk[1] or 1), int(hunk[2] or 1))
            continue
        is_message = in_message and (line.startswith("    ") or not line.strip())
        is_between_commits = is_git_log and "".join(lines[at : at + 2]).startswith("\ncommit ")
        if not (is_message or is_between_commits or row.match(line)):
            break
        in_message = is_message or (is_git_log and "Date:" in line[:11])
        at += 1
    return at


def _hunk_end(lines: list[str], at: int, old_left: int, new_left: int) -> int:
    while at < len(lines) and (old_left > 0 or new_left > 0) and lines[at][:1] in " +-\\\n":
        sign = lines[at][:1]
        if sign not in "+\\":
            old_left -= 1
        if sign not in "-\\":
            new_left -= 1
        at += 1
    return at


def _start_of_ending(shape: _Shape, lines: list[str], floor: int) -> int:
    row = re.compile(shape.row, re.VERBOSE)
    at = len(lines)
    while at > floor and row.match(lines[at - 1]):
        at -= 1
    return at
