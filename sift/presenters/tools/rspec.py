"""rspec: passing examples, progress marks and blank lines go."""

import re

from sift.codecs.segments import split_after
from sift.presenters import Declined, Output, omitted
from sift.presenters.grammars import report

_TOTALS = r"^(\d+) examples?, \d+ failures?.*\n"
_END = re.compile(r"^(?:Pending: \(|Failures:\n|Finished in )", re.MULTILINE)
_DECORATION = (
    r"^\n",
    r"(?<=^Pending:) \(Failures listed here.+\)$",
    r"(?<=seconds) \(files took .+\)$",
    r":in [`']block (?:\(\d+ levels\) )?in <top \(required\)>'$",  # Every example is such a block.
)
_VERDICT = re.compile(r" \((?:FAILED - \d+|PENDING: .*)\)\n")


def present(output: Output) -> list[str]:
    examples = report.total(output, _TOTALS)
    first, *others = output.streams
    if not (end := _END.search(first)):
        raise Declined
    rows, rest = first[: end.start()], first[end.start() :]
    marks = "".join(re.findall(r"(?m)^([.F*]+)\n", rows))
    if len(marks) == examples:
        [rows] = report.omit([rows], r"^[.F*]+\n", "passing test", marks.count("."))
    else:
        rows = _documentation(split_after(rows, "\n"), examples)
    return [*report.drop([rows + rest], *_DECORATION), *others]


def _documentation(lines: list[str], examples: int) -> str:
    """An example is an indented line with nothing under it."""
    depths = [len(line) - len(line.lstrip(" ")) for line in lines]
    leaves = {at for at, depth in enumerate(depths) if depth >= max([2, *depths[at + 1 : at + 2]])}
    if len(leaves) != examples:
        raise Declined
    # One that is alone under its heading could be a printed line, standing in for that heading.
    passing = {
        at
        for at in leaves
        if not _VERDICT.search(lines[at])
        and any(near in leaves and depths[near] == depths[at] for near in (at - 1, at + 1))
    }
    notice = [omitted(len(passing), "passing test")] if passing else []
    return "".join(notice + [line for at, line in enumerate(lines) if at not in passing])
