"""Further runners, whose passing rows go. Each is known by its own totals, whatever ran it.

They are bun, deno, Playwright, AVA, PHPUnit, meson, test-unit, behave, Cucumber and pre-commit.
"""

import re

from sift.presenters import Declined, Output
from sift.presenters.grammars import evidence
from sift.presenters.grammars.evidence import Block, Report
from sift.presenters.tools import jest

_BUN_ROW = r"^(?:\(pass\) .+|✓ .+ \[[\d.]+m?s\])\n"
_BUN_TOTALS = r"^\n? *+\d+ pass\n(?: *+\d+ [a-z].*\n)++Ran \d+ tests? across .+\n"
_BUN_FILE = r"\S+\.[cm]?[jt]sx?:\n"

_DENO_ROW = r"^ *+\S.* \.\.\. ok \(\w+\)\n"
_DENO_TOTALS = r"^(?:ok|FAILED) \| \d+ passed\b.*\n"
_DENO_FILE = r"running \d+ tests? from \S+\n"

_PLAYWRIGHT_PLACE = r"(?:\[[^]\n]++\] › )?\S+:\d+:\d+ › "
_PLAYWRIGHT_ROW = rf"^  (?:✓|ok) ++\d+ {_PLAYWRIGHT_PLACE}.+ \([\d.]+m?s\)\n"
_PLAYWRIGHT_STEP = rf"^\[\d+/\d+\] {_PLAYWRIGHT_PLACE}.+\n"
_PLAYWRIGHT_TOTALS = r"^  (\d+) passed \([\d.]+(?:ms|s|m)\)\n"
_PLAYWRIGHT_FAILURE = rf"^  \d+\) {_PLAYWRIGHT_PLACE}.*\n(?:    .*\n|\n)*+"

_AVA_ROW = r"^  ✔ .+\n"
_AVA_TOTALS = r"^  ─\n\n(?:  \d+ (?:tests?|known failures?|hooks?) .+\n)++"

_PHPUNIT_ROW = r"^ ✔ .+\n"
_PHPUNIT_TOTALS = r"^(?:OK \(\d+ tests?, \d+ assertions?\)|Tests: \d+, Assertions: .+)\n"
_PHPUNIT_OTHERS = r"\b(?:Errors|Failures|Skipped|Incomplete): (\d{1,9})"

_MESON_START = r"^ *+\d+/\d+ \S.* "
_MESON_ROW = rf"{_MESON_START}OK ++[\d.]+s(?: ++\d+ subtests passed)?\n"
_MESON_TOTALS = r"^Ok: ++\d+ *\n(?:[A-Z][\w ]+: ++\d+ *\n)++"

_TEST_UNIT_ROW = r"^  \S.*:\t++\.: \([\d.]+\)\n"
_TEST_UNIT_TOTALS = r"^\d+ tests, \d+ assertions, \d+ failures, \d+ errors, \d+ pendings, .+\n"

_PRE_COMMIT_ROW = r"^(?=.{79}\n)\S.*\.{3}Passed\n(?!- hook id: )"

_BEHAVE_TOTALS = r"^\d+ features? passed, .+\n(\d+) scenarios? passed, .+\n"
_CUCUMBER_TOTALS = r"^\d+ scenarios? \((?:\d+ [a-z]+, )*?(\d+) passed\)\n"
_SCENARIO = r"^\n?(?:  @.+\n)?  Scenario.* # (\S+:\d+)\n(?:    \w.* # \S+:\d+\n)++(?=\n)"


def present(output: Output) -> list[str]:
    shown = output
    for mark, report in _REPORTS:
        if any(mark in text for text in shown.streams):
            shown = shown.of(report.present(shown))
    return evidence.each_stream(shown, _loose_rows)


def _loose_rows(block: Block) -> None:
    """Shorten runs of passing rows.

    With no totals in sight, only rows that nothing else prints are evidence.
    """
    if not block.count(f"{_BUN_TOTALS}|{_DENO_TOTALS}|{_PLAYWRIGHT_TOTALS}|{_MESON_TOTALS}"):
        for row in (_BUN_ROW, _DENO_ROW, _PLAYWRIGHT_ROW, _MESON_ROW):
            block.omit_runs(row)
    block.omit_runs(_PRE_COMMIT_ROW, "passing hook")


def _bun(block: Block) -> None:
    block.omit_passes(_BUN_ROW, block.total(r"^ *+(\d+) pass\n"))
    # A file's name stays above whatever is left of its output.
    block.drop(rf"^{_BUN_FILE}(?=(?:\[sift .+\n)?\n(?:{_BUN_FILE}| *+\d+ pass\n))")
    block.drop(rf"(?<=\n)\n++(?={_BUN_FILE}| *+\d+ pass\n)")


def _deno(block: Block) -> None:
    passed = block.total(r"^\w+ \| (\d+) passed")
    steps = block.total(r"^\w+ \| \d+ passed(?: \((\d+) steps?\))?")
    if steps:  # A test with steps takes two lines, and only its first names it.
        block.omit_runs(_DENO_ROW)
    else:
        block.omit_passes(_DENO_ROW, passed)
    block.drop(rf"^{_DENO_FILE}(?={_DENO_FILE}|\n\w+ \| )")


def _playwright(block: Block) -> None:
    seen = None if block.is_small else set[str]()
    block.replace(rf"^( ++(?:\d+\) )?{_PLAYWRIGHT_PLACE}[^─\n]++)(?<= )─++ ?$", _without_rule)
    block.protect(_PLAYWRIGHT_FAILURE, lambda text: jest.shorten_failure(text, seen))
    block.omit_passes(_PLAYWRIGHT_ROW, block.total(_PLAYWRIGHT_TOTALS))
    block.omit_runs(_PLAYWRIGHT_STEP, "progress line")


def _without_rule(title: re.Match[str]) -> str:
    return title[1].rstrip(" ")


def _ava(block: Block) -> None:
    """Shorten AVA's report. After a failure, AVA gives no count of the tests that passed."""
    if block.count(r"^  \d+ tests? passed"):
        block.omit_passes(_AVA_ROW, block.total(r"^  (\d+) tests? passed"))
    else:
        block.omit_runs(_AVA_ROW)


def _phpunit(block: Block) -> None:
    [totals] = block.find(_PHPUNIT_TOTALS)
    others = sum(map(int, re.findall(_PHPUNIT_OTHERS, totals)))
    block.omit_passes(_PHPUNIT_ROW, block.total(r"^(?:OK \(|Tests: )(\d+)") - others)
    block.omit_runs(r"^\.++ ++\d+ / \d+ \( *\d+%\)\n", "progress line", least=1)
    block.replace(r"^( ✘ .+\n)((?:   │.*\n)++)\n?", _without_margin)
    listed, heading, again = block.text.partition("Summary of non-successful tests:\n")
    recap, verdict, rest = re.split(r"(?m)^(?=[A-Z]+!\n|OK, |Tests: |\Z)()", again, maxsplit=1)
    if heading and set(recap.split("\n")) <= set(listed.split("\n")):
        block.text = listed + verdict + rest


def _without_margin(failure: re.Match[str]) -> str:
    message = failure[2].removeprefix("   │\n").removesuffix("   │\n")
    return failure[1] + re.sub(r"(?m)^   │", "", message)


def _meson(block: Block) -> None:
    block.omit_passes(_MESON_ROW, block.total(r"^Ok: ++(\d+)"))
    block.drop(r"^(?:Expected Fail|Unexpected Pass|Skipped|Timeout): ++0 *\n")


def _test_unit(block: Block) -> None:
    [totals] = block.find(_TEST_UNIT_TOTALS)
    others = re.findall(r"(\d{1,9}) (?:failures|errors|pendings|omissions)", totals)
    block.omit_passes(_TEST_UNIT_ROW, block.total(r"^(\d+) tests, ") - sum(map(int, others)))
    block.drop(r"^={79}\n(?=(?:Failure|Error|Pending|Omission): )", r"^-{79}\n(?=\d+ tests, )")


def _scenarios(block: Block) -> None:
    """Drop the scenarios that passed.

    A scenario that passed looks like one that was skipped, so the count must tell.
    """
    failing = set(block.find(r"^(?:  |cucumber )(\S+:\d+) [ #]"))
    passing = [place for place in block.find(_SCENARIO) if place not in failing]
    totals = _BEHAVE_TOTALS if block.count(_BEHAVE_TOTALS) else _CUCUMBER_TOTALS
    if len(passing) != block.total(totals):
        raise Declined
    block.replace(_SCENARIO, lambda found: found[0] if found[1] in failing else "\0pass\n")
    block.omit("^\0pass\n", "passing scenario")


# Text that every report of a runner holds, and how to find and shorten one.
_REPORTS = (
    (" pass\n", Report(_bun, _BUN_TOTALS, opening=rf"^{_BUN_FILE}|{_BUN_ROW}")),
    (" ... ok (", Report(_deno, _DENO_TOTALS, opening=rf"^{_DENO_FILE}|{_DENO_ROW}")),
    (
        " › ",
        Report(
            _playwright,
            _PLAYWRIGHT_TOTALS,
            banner=r"^Running \d+ tests? using \d+ workers?",
            opening=f"{_PLAYWRIGHT_ROW}|{_PLAYWRIGHT_FAILURE}",
        ),
    ),
    ("  ─\n\n", Report(_ava, _AVA_TOTALS, opening=_AVA_ROW)),
    ("PHPUnit ", Report(_phpunit, _PHPUNIT_TOTALS, banner=r"^PHPUnit \d.+ by ")),
    (" OK  ", Report(_meson, _MESON_TOTALS, opening=_MESON_START)),
    (" pendings, ", Report(_test_unit, _TEST_UNIT_TOTALS, banner="^Started\n")),
    ("  Scenario", Report(_scenarios, _BEHAVE_TOTALS, opening="^Feature: ")),
    ("  Scenario", Report(_scenarios, _CUCUMBER_TOTALS, opening="^Feature: ")),
)
