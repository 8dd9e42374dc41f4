"""GoogleTest: the rows of tests that passed and printed nothing go, and so do the rules."""

from sift.presenters import Output
from sift.presenters.grammars import report


def present(output: Output) -> list[str]:
    passed = report.total(output, r"^\[  PASSED  \] (\d+) tests?\.\n")
    streams = report.drop(output.streams, r"^\[ RUN      \] (\S+)\n(?=\[       OK \] \1 )")
    return report.drop(
        report.omit_passes(streams, r"^\[       OK \] .+\n", passed),
        r"^\n?\[-{10}\] (?:\d+ tests? from .+|Global test environment .+)\n",
        r"^\[={10}\] Running \d+ tests? from .+\n",
        r"^Running main\(\) from .+\n",
    )
