"""eslint's stylish report: each message once for each file, with its positions."""

import re
from collections.abc import Iterator

from sift.codecs.segments import split_after
from sift.presenters import Declined, Output
from sift.presenters.grammars import report
from sift.presenters.grammars.diagnostics import Diagnostic, render

_ROW = re.compile(r" ++(\d+:\d+) +(error|warning) +(.+)\n")


def present(output: Output) -> list[str]:
    output.decline_for("--format", "-f")
    if output.complete and report.total(output, r"^✖ (\d+) problems? \(") != report.count(
        output.streams, f"^{_ROW.pattern}"
    ):
        raise Declined
    return [render(_parse(split_after(text, "\n"))) for text in output.streams]


def _parse(lines: list[str]) -> Iterator[Diagnostic | str]:
    rows = [_ROW.fullmatch(line) for line in lines]
    path = ""
    for at, (line, row) in enumerate(zip(lines, rows, strict=True)):
        if row and path:
            message, _, rule = row[3].rpartition("  ")
            message = f"{message.rstrip()} [{rule}]" if message else rule
            yield Diagnostic(path, row[1], f"{row[2]} {message}")
        elif any(rows[at + 1 : at + 2]) and re.match(r"/|[A-Za-z]:\\", line) and not path:
            path = line[:-1]
        elif line == "\n":
            path = ""
        else:
            yield line
