"""`nl` and `cat -n`: every number stays, without the spaces that pad it."""

import re

from sift.presenters import Output

_PADDING = re.compile(r"^(?=[ \d]{6}\t) +(?=\d+\t)", re.MULTILINE)


def present(output: Output) -> list[str]:
    return [_PADDING.sub("", text) for text in output.streams]
