"""Numbers, bars and aligned tables for a person at a terminal."""

import os
from datetime import UTC, datetime, timedelta

import click

_EIGHTHS = " ▏▎▍▌▋▊▉"


def number(value: int | None) -> str:
    return "-" if value is None else f"{value:,}"


def percent(value: float | None) -> str:
    return "-" if value is None else f"{value:.1f}%"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def iso(time_ms: int) -> str:
    instant = datetime(1970, 1, 1, tzinfo=UTC) + timedelta(milliseconds=time_ms)
    return instant.strftime("%Y-%m-%dT%H:%M:%SZ")


def moment(time_ms: int) -> str:
    return iso(time_ms).replace("T", " ").removesuffix("Z")


def bar(value: int, most: int, width: int) -> str:
    """A bar for a chart. Anything above zero gets at least a sliver."""
    full, rest = divmod(max(8 * width * value // most, 1) if value > 0 else 0, 8)
    return ("█" * full + _EIGHTHS[rest]).rstrip()


def printable(label: str) -> str:
    """Text without control codes.

    A label comes from a file name or a client, and must not drive the terminal.
    """
    return "".join(char if char.isprintable() else "?" for char in label)


def table(heads: list[str], rows: list[list[str]], align: str) -> str:
    """Lay out rows under their heads. `align` has `<` or `>` for each column."""
    lines = [heads, *([printable(cell) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    head, *body = (
        "  ".join(map(format, line, map("{}{}".format, align, widths))).rstrip() for line in lines
    )
    return "\n".join([click.style(head, bold=True), *body])


def page(parts: list[str]) -> str:
    """The parts that are not empty, a blank line apart."""
    text = "\n\n".join(filter(None, parts))
    return click.unstyle(text) if os.environ.get("NO_COLOR") else text
