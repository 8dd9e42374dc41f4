"""pytest: passing rows, banners and rules go; each message and excerpt is stated once."""

import re

from sift.codecs.segments import split_after
from sift.presenters import Declined, Output, omitted
from sift.presenters.grammars import report
from sift.presenters.tools import pytest_sections

_LISTINGS = ("--collect-only", "--co", "--fixtures", "--markers", "--setup-plan", "--setup-show")
_TOTALS = r"^(?:=+ )?((?:\d+ [a-z ]+, )*\d+ [a-z ]+ in [\d.]+s(?: \([\d:]+\))?)(?: =+)?$"
_SECTION = re.compile(r"^=+ (.+?) =+\n", re.MULTILINE)
_BANNER = re.compile(
    r"platform \w+ -- Python .+|(?:cachedir|rootdir|configfile|plugins|testpaths|asyncio): .+"
    r"|(?:collecting \.\.\. )?collected \d+ items?(?: / \d+ (?:de)?selected)*"
    r"|created: \d+/\d+ workers?|\d+ workers? \[\d+ items?\]|scheduling tests via \w+"
    r"|bringing up nodes\.\.\.|"
)
_PERCENT = r"\[ *\d+(?:%|/\d+)\]"
_MARKS = re.compile(rf"(?:(\S+\.\w+) )?([.FEsxXRu,-]+)(?: *{_PERCENT})?")
_OUTCOME = "(PASSED|FAILED|ERROR|SKIPPED|XFAIL|XPASS)"
_ROW = re.compile(rf"(\S+::.+?) {_OUTCOME}((?: \(.*\))?)(?: +{_PERCENT})?")
_WORKER_ROW = re.compile(rf"\[gw\d+\] {_PERCENT} {_OUTCOME} (.+?) ?")


def present(output: Output) -> list[str]:
    output.decline_for(*_LISTINGS, "--help", "-h", "--version")
    first, *others = output.streams
    totals = re.findall(_TOTALS, first, re.MULTILINE)
    if len(totals) != 1 or "Interrupted: " in first:
        raise Declined
    [first] = report.replace([first], _TOTALS, r"\1")
    start, *rest = _SECTION.split(first)
    shown = []
    for title, body in [("", start), *zip(rest[::2], rest[1::2], strict=True)]:
        if title == "test session starts" or (not title and "test session starts" not in rest):
            shown.append(_progress(body, totals[0], first) if output.complete else body)
        else:
            shown.append(
                f"== {title} ==\n" * bool(title) + pytest_sections.shorten(title, body, first)
            )
    return ["".join(shown), *others]


def _progress(body: str, totals: str, whole: str) -> str:
    """A failure's row goes too, when the summary names that test."""
    summarised = set(re.findall(r"^(?:FAILED|ERROR) (.+?)(?: - .*)?$", whole, re.MULTILINE))
    finished = {row[2] for row in map(_WORKER_ROW.fullmatch, body.split("\n")) if row}
    shown: list[str] = []
    passed, file = 0, ""
    for line in split_after(body, "\n"):
        text = line.removesuffix("\n")
        if row := _ROW.fullmatch(text) or _WORKER_ROW.fullmatch(text):
            name, outcome = (row[1], row[2]) if row.re is _ROW else (row[2], row[1])
            passed += outcome == "PASSED"
            if outcome != "PASSED" and name not in summarised:
                shown.append(f"{name} {outcome}{row[3] if row.re is _ROW else ''}\n")
        elif (marks := _MARKS.fullmatch(text)) and (marks[1] or text.endswith("]")):
            passed, file = passed + marks[2].count("."), marks[1] or file
            if notable := re.sub("[.,uFE]" if summarised else "[.,]", "", marks[2]):
                shown += [f"{file} {notable}\n"] if file else []
        elif not (_BANNER.fullmatch(text) or text.rstrip() in finished):
            shown.append(line)
    # What a test prints under -s parts its name from its outcome, and both stay.
    if passed + shown.count("PASSED\n") != sum(map(int, re.findall(r"(\d+) passed", totals))):
        raise Declined
    return (omitted(passed, "passing test") if passed else "") + "".join(shown)
