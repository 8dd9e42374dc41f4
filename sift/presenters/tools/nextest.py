"""cargo nextest: passing rows, build progress and rules go."""

from sift.presenters import Output
from sift.presenters.grammars import report
from sift.presenters.tools import cargo


def present(output: Output) -> list[str]:
    output.decline_for("--message-format")
    passed = report.total(output, r"^ +Summary \[.+\] [\d/]+ tests? run: (\d+) passed.*\n")
    streams = report.omit_passes(output.streams, r"^ +PASS \[ *[\d.]+s\] .+\n", passed)
    streams = report.drop(
        streams,
        r"^─{6,}\n",
        r"^ Nextest run ID \S+ with nextest profile: \S+\n",
        r"^ *note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace\n",
        r"^ *\n(?: *running 1 test\n)?",
    )
    parts = (text.partition("    Starting ") for text in streams)
    return [cargo.shorten(build) + start + rest for build, start, rest in parts]
