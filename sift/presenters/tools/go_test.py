"""go test: the rows of tests that passed and printed nothing go."""

import re
from collections import Counter

from sift.presenters import Declined, Output
from sift.presenters.grammars import report
from sift.presenters.grammars.diagnostics import render
from sift.presenters.tools import diagnostics

_MARK = r"=== (?:RUN|PAUSE|CONT|NAME) +\S+\n"
_MESSAGE = re.compile(r"( +)(\S+\.go:\d+): (.*)\n((?:\1    .*\n)*)")
_PASSING = r"^ *--- PASS: \S+ \([\d.]+s\)\n(?! +\S+\.go:\d+: )"


def present(output: Output) -> list[str]:
    output.decline_for("-json", "-list")
    text = "".join(output.streams)
    # There are no totals, so every test that started must have ended, and so must its package.
    started = sorted(re.findall(r"(?m)^=== RUN +(\S+)\n", text))
    ended = sorted(re.findall(r"(?m)^ *--- (?:PASS|FAIL|SKIP): (\S+) \([\d.]+s\)\n", text))
    if not output.complete or not re.search(r"(?m)^(?:ok  |FAIL|\?   )\t\S+[ \t].+\n", text):
        raise Declined
    if "[build failed]" in text and not started:
        return [render(diagnostics.parse(text)) for text in output.streams]
    if started != ended and (started or "--- PASS" in text):
        if "\npanic: " not in text:
            raise Declined
        return output.streams
    # A mark stays when output follows it, since it says which test printed that.
    streams = report.drop(output.streams, rf"^{_MARK}(?={_MARK}| *--- (?:PASS|FAIL|SKIP): )")
    streams = report.omit(streams, _PASSING, "passing test")
    streams = report.drop(streams, r"^(?:PASS|FAIL)\n(?=(?:ok  |FAIL)\t)")
    if started:  # A verbose run's messages are a log, in which order matters.
        return streams
    return [re.sub(f"(?m)^(?:{_MESSAGE.pattern})++", _messages, text) for text in streams]


def _messages(run: re.Match[str]) -> str:
    """One test's messages. A repeat is counted, and a body that its line has just printed goes."""
    found = Counter(message.groups() for message in _MESSAGE.finditer(run[0]))
    shown, bodies = [], dict[str, str]()
    for (indent, place, first, body), times in found.items():
        shown.append(f"{indent}{place}: {first}{f' [×{times}]' * (times > 1)}\n")
        is_repeat = body.count("\n") > 1 and bodies.get(place) == body
        shown.append(f"[sift: the rest as at the last {place}]\n" if is_repeat else body)
        bodies[place] = body
    return "".join(shown)
