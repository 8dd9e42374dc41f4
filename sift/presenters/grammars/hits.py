"""Search hits: each file is named once, over its rows. A line that could be read two ways stays."""

import re
from collections.abc import Callable
from itertools import groupby, pairwise

_HIT = re.compile(r"(\S.{0,400}?):([1-9][0-9]{0,8}):")
_EXTENSION = re.compile(r"\.[A-Za-z]\w*\Z")
_PLAIN_PATH = re.compile(r"(?:[A-Za-z]:(?=[\\/]))?[\w.@~/\\][^\s:\"'`=]*")
_LATER_NUMBER = re.compile(r":[0-9]+:")
_LATER_NAME = re.compile(r"\.[A-Za-z]\w*+:[0-9]+:")
_LONGEST_NAME = 400
# Under a heading, a hit is `12:text` and context is `12-text`; without numbers, `:` and `|` lead.
_ROW = re.compile(r"(?P<numbered>[1-9][0-9]*[:=-])|(?P<hit>:)|(?P<context>\|)")
SEPARATOR = "--\n"


class Hit:
    """A line of a search's output: a match, or the context around one."""

    __slots__ = ("name", "number", "row")

    def __init__(self, name: str, number: int | None, row: str) -> None:
        self.name = name
        self.number = number
        self.row = row  # The line as it stands under its file's name.


def has_extension(name: str) -> bool:
    return bool(_EXTENSION.search(name[-24:]))


def is_plain_path(name: str) -> bool:
    """Whether a name looks like a file's even when nothing says that a search printed it."""
    return bool(_PLAIN_PATH.fullmatch(name)) and ("/" in name or has_extension(name))


def numbered(
    lines: list[str], is_name: Callable[[str], bool], has_context: bool | None
) -> list[Hit | None]:
    """What each `path:12:text` or `path-13-text` line holds. `has_context` is None if unknown."""
    found = [_numbered_hit(line, is_name) for line in lines]
    if has_context is False:
        return found
    for at, hit in enumerate(list(found)):
        if hit and found[at] is hit:
            for step in (-1, 1):
                _claim_context(lines, found, at, step, is_certain=bool(has_context))
    return found


def claim_functions(lines: list[str], found: list[Hit | None]) -> None:
    """Mark each `path=12=text` line, with which `git grep -p` names the function of the next."""
    for at, below in enumerate(found[1:]):
        if below and not found[at]:
            row = lines[at].removeprefix(f"{below.name}=")
            if row != lines[at] and (number := re.match(r"([1-9][0-9]{0,8})=", row)):
                found[at] = Hit(below.name, int(number[1]), row)


def _numbered_hit(line: str, is_name: Callable[[str], bool]) -> Hit | None:
    hit = _HIT.match(line)
    if not hit or not is_name(hit[1]):
        return None
    # A name may hold `:12:` too, as a time of day does, so a later place may be its real end.
    later_end = _LATER_NAME if has_extension(hit[1]) else _LATER_NUMBER
    if later_end.search(line, hit.end() - 1, _LONGEST_NAME):
        return None
    return Hit(hit[1], int(hit[2]), line[hit.start(2) :])


def _claim_context(
    lines: list[str], found: list[Hit | None], at: int, step: int, *, is_certain: bool
) -> None:
    """Mark the lines beside a hit whose name and numbers go on from it."""
    hit = found[at]
    if not hit or not hit.number:
        return
    number = hit.number + step
    at += step
    while 0 <= at < len(lines) and lines[at].startswith(f"{hit.name}-{number}-"):
        other = found[at]
        if other and (other.name == hit.name or (not is_certain and is_plain_path(other.name))):
            return
        found[at] = Hit(hit.name, number, lines[at][len(hit.name) + 1 :])
        at += step
        number += step


def unnumbered(
    lines: list[str], name_of: Callable[[str], str | None], has_context: bool
) -> list[Hit | None]:
    """What each `path:text` or `path-text` line holds. `name_of` finds the name in a match."""
    if not has_context:
        return [_unnumbered_hit(line, name_of(line)) for line in lines]
    found: list[Hit | None] = []
    for _, same in groupby(lines, key=SEPARATOR.__eq__):
        chunk = list(same)
        # Between two separators all lines are one file's, so its name is shorter than any other.
        name = min(filter(None, map(name_of, chunk)), key=len, default=None)
        if name and not all(line.startswith((f"{name}:", f"{name}-")) for line in chunk):
            name = None
        # If every line has a colon there, it may be part of a longer name.
        if name and not has_extension(name) and all(line[len(name)] == ":" for line in chunk):
            name = None
        found += [_unnumbered_hit(line, name) for line in chunk]
    return found


def _unnumbered_hit(line: str, name: str | None) -> Hit | None:
    if name is None:
        return None
    lead = ":" if line[len(name)] == ":" else "|"  # A dash would look like a deleted line.
    return Hit(name, None, lead + line[len(name) + 1 :])


def under_headings(lines: list[str], found: list[Hit | None], *, repeats: bool = False) -> str:
    """Put each file's hits under its name.

    With `repeats`, a line's number may come more than once, as under `-o`.
    """
    pairs = _without_separators(lines, found)
    runs = [list(run) for _, run in groupby(pairs, key=lambda pair: pair[1] and pair[1].name)]
    shown: list[str] = []
    runs.append([("", None)])
    for run, next_run in pairwise(runs):
        original = [line for line, _ in run]
        hits = [hit for _, hit in run if hit]
        if len(hits) > 1 and _numbers_rise(hits, repeats):
            grouped = [f"{hits[0].name}\n", *(hit.row for hit in hits)]
            following = next_run[0][0]
            if read([*grouped, following]) == [*original, following]:
                shown += grouped
                continue
        shown += original
    return "".join(shown)


def read(lines: list[str]) -> list[str]:
    """The lines of the search, as a reader would rebuild them from headings and rows."""
    rebuilt: list[str] = []
    name = None
    for line in lines:
        row = _ROW.match(line)
        if name is None and row and rebuilt:
            name = rebuilt.pop().removesuffix("\n")
        if name is not None and line == SEPARATOR:
            rebuilt.append(line)
        elif name is None or not row:
            name = None
            rebuilt.append(line)
        elif row["numbered"]:
            rebuilt.append(name + row[0][-1] + line)
        else:
            rebuilt.append(name + (":" if row["hit"] else "-") + line[1:])
    return rebuilt


def _without_separators(lines: list[str], found: list[Hit | None]) -> list[tuple[str, Hit | None]]:
    """Drop needless separators.

    A `--` goes where the numbers or the names beside it show the gap.
    """
    pairs: list[tuple[str, Hit | None]] = []
    for before, line, hit, after in zip(
        [None, *found], lines, found, [*found[1:], None], strict=False
    ):
        if line != SEPARATOR or not (before and after):
            pairs.append((line, hit))
        elif before.number is None and before.name == after.name:
            pairs.append((line, Hit(before.name, None, line)))
    return pairs


def _numbers_rise(hits: list[Hit], repeats: bool) -> bool:
    numbers = [hit.number for hit in hits if hit.number]
    least_step = 0 if repeats and has_extension(hits[0].name) else 1
    return all(later - earlier >= least_step for earlier, later in pairwise(numbers))
