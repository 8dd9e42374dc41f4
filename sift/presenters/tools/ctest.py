"""ctest: passing rows and their `Start` lines go."""

from sift.presenters import Declined, Output
from sift.presenters.grammars import report

_ROW = r"^ *\d+/\d+ Test +#\d+: "


def present(output: Output) -> list[str]:
    output.decline_for("-N", "--show-only")
    ran = report.total(output, r"^\d+% tests passed(?:, \d+ tests? failed)? out of (\d+)\n")
    streams = output.streams
    if report.count(streams, _ROW) - report.count(streams, _ROW + r".*\(Disabled\)") != ran:
        raise Declined
    streams = report.omit(streams, _ROW + r".+ Passed +[\d.]+ sec\n", "passing test")
    streams = report.replace(streams, f"({_ROW}\\S+) \\.*\\*\\*\\*", r"\1 ")
    return report.drop(
        streams,
        r"^ +Start +\d+: .+\n",
        r"^Internal ctest changing into directory: .+\n",
        r'^Use "--rerun-failed --output-on-failure" to re-run.+\n',
        r"^\n(?= +Start |\d+% tests|Total Test time|The following tests)",
    )
