"""cargo nextest: passing rows, build progress and rules go."""

from sift.presenters import Output
from sift.presenters.grammars import report
from sift.presenters.tools import cargo

# Each test runs alone, so the harness ends its output by reporting that one failure three times.
_HARNESS = (
    r"^ *test (\S+) \.\.\. FAILED\n *failures:\n *failures:\n +\1\n"
    r" *test result: FAILED\. 0 passed; 1 failed; .+\n"
)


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
    streams = report.drop(streams, _HARNESS)
    parts = (text.partition("    Starting ") for text in streams)
    return [cargo.shorten(build) + start + rest for build, start, rest in parts]
