"""biome: rules, pointers and blank lines go; messages, code and fixes stay."""

from sift.presenters import Output
from sift.presenters.grammars import report


def present(output: Output) -> list[str]:
    output.decline_for("--reporter")
    streams = report.drop(
        output.streams, r" ━+$", r"^ +│[ \t^+-]*\n", r"^ +(?:\d+ +)+│ ?\n", r"^ *\n"
    )
    return report.replace(streams, r"^( *>? *(?:\d+ +)+| +)│ ", r"\1| ")
