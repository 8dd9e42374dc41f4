"""pyright: each row repeats the path of the heading above it, so that is stated once."""

from sift.presenters import Output
from sift.presenters.grammars import report
from sift.presenters.grammars.diagnostics import render
from sift.presenters.tools import diagnostics


def present(output: Output) -> list[str]:
    output.decline_for("--outputjson")
    streams = report.drop(output.streams, r"^(\S.*)\n(?=  \1:\d+:\d+ - )")
    streams = report.replace(streams, r"^  (?=\S+:\d+:\d+ - (?:error|warning|information))", "")
    streams = report.replace(streams, r"(?<=[ \xa0])\xa0|\xa0(?=[ \xa0])", " ")
    return [render(diagnostics.parse(text)) for text in streams]
