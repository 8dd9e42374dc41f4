"""Maven and Surefire: banners, downloads, help, and the rows of classes that passed go."""

import re

from sift.presenters import Declined, Output
from sift.presenters.grammars import report

_LEVEL = r"^(?:\[(?:INFO|WARNING|ERROR)\] )?"
_CLASS = _LEVEL + r"Tests run: (\d+), .* Time elapsed: .*\n"
_PASSING = _LEVEL + r"Tests run: \d+, Failures: 0, Errors: 0, Skipped: 0, Time elapsed: .*\n"
_PROGRESS = (
    r"^(?:\[INFO\] )?Download(?:ing|ed) from \S+: .+\n"
    r"|^\[INFO\] (?:--- .+ ---|Scanning for projects\.\.\.|Copying \d+ resources?.*"
    r"|skip non existing resourceDirectory .+|Using '.+' encoding to copy .+|Nothing to compile.+"
    r"|Changes detected - recompiling .+|Recompiling the module .+|Compiling \d+ source files? .+"
    r"|Using auto detected provider .+)\n"
)
_DECORATION = (
    r"^\[(?:INFO|WARNING|ERROR)\] *\n",
    _LEVEL + r"(?:-{20,}|-+(?:< \S+ >|\[ \w+ \])-+| T E S T S|Finished at: \S+)\n",
    r"^\[ERROR\] (?:-> )?\[Help 1\].*\n",
    r"^\[ERROR\] (?:To see the full stack trace|Re-run Maven using|For more information about the"
    r"|Please refer to dump files|See dump files).*\n",
)


def present(output: Output) -> list[str]:
    streams = output.streams
    if not output.complete or output.has_flag("-X", "--debug", "--version", "-v"):
        raise Declined
    if rows := [int(n) for text in streams for n in re.findall(_CLASS, text, re.MULTILINE)]:
        if sum(rows) != report.total(output, _LEVEL + r"Tests run: (\d+), [\w:, ]+\n"):
            raise Declined
        streams = report.drop(streams, _LEVEL + r"Running \S+\n(?=.*Tests run: )")
        streams = report.omit(streams, _PASSING, "passing suite")
    return report.drop(report.omit(streams, _PROGRESS, "build line"), *_DECORATION)
