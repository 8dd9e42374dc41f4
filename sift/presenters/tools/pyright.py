"""pyright: each row repeats the path of the heading above it, so that is stated once."""

import re

from sift.presenters import Output
from sift.presenters.grammars import evidence
from sift.presenters.tools import diagnostics

# A path, then its rows, each with the lines that go on with its message.
_FILE = (
    r"(?m)^(\S.*)\n((?:  \1:\d+:\d+ - (?:error|warning|information): .*\n"
    r"(?:(?: *\xa0|    ).*\n)*+)++)"
)


def present(output: Output) -> list[str]:
    output.decline_for("--outputjson")

    def shorten(file: re.Match[str]) -> str:
        rows = f"\n{file[2]}".replace(f"\n  {file[1]}:", f"\n{file[1]}:")[1:]
        return diagnostics.grouped(re.sub(r"(?<=[ \xa0])\xa0|\xa0(?=[ \xa0])", " ", rows), output)

    return evidence.outside_hunks(output, lambda text: re.sub(_FILE, shorten, text))
