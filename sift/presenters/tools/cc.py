"""gcc and clang: diagnostics by file, without pointers or the path through system headers."""

import re

from sift.presenters import Declined, Output, omitted
from sift.presenters.grammars import excerpts, report
from sift.presenters.grammars.diagnostics import render
from sift.presenters.tools import diagnostics

_SYSTEM = (
    r"(?:/usr/(?:include|lib)|/Library/Developer|/Applications/Xcode|\S*/include/c\+\+)[^\s:]*"
)
_EXCERPT = r"(?:.*\n[ \t~]*\^[ ~]*\n|(?: +\d* \|.*\n)*)"  # Before 17, clang draws no gutter.
# An #include or a template instantiation in a system header is a library frame.
_FRAME = (
    rf"(?:In file included from| {{17}}from) {_SYSTEM}:[\d:]+[,:]\n"
    rf"|{_SYSTEM}(?:: In instantiation of|: In substitution of"
    rf"|:[\d:]+ {{3}}(?:recursively )?required"
    rf"|:[\d:]+ note: (?:in instantiation of|while substituting)) .*\n{_EXCERPT}"
)
_SYSTEM_NOTE = re.compile(rf"^{_SYSTEM}:[\d:]+ note: .*\n{_EXCERPT}", re.MULTILINE)


def present(output: Output) -> list[str]:
    if output.has_flag("-E", "-M", "-MM", "-###", "-fdiagnostics-format"):
        raise Declined
    return excerpts.unpadded([render(diagnostics.parse(shorten(text))) for text in output.streams])


def shorten(text: str) -> str:
    [text] = excerpts.without_pointers([text])
    if "/include/" not in text:
        return text
    text = re.sub(f"(?m)^(?:{_FRAME})+", _frames, text)
    [text] = report.replace([text], r"^ {17}from ", "In file included from ")
    seen: set[str] = set()
    repeats = [0]

    def once(note: re.Match[str]) -> str:
        repeats[0] += note[0] in seen
        shown = note[0] * (note[0] not in seen)
        seen.add(note[0])
        return shown

    text = _SYSTEM_NOTE.sub(once, text)
    return text + (omitted(repeats[0], "repeated note") if repeats[0] and text[-1] == "\n" else "")


def _frames(run: re.Match[str]) -> str:
    return omitted(report.count([run[0]], f"^(?:{_FRAME})"), "library frame")
