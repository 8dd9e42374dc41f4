"""Diagnostic lists: each file is named once, and each of its messages once, with its positions."""

import re
from collections.abc import Iterable, Iterator


class Diagnostic:
    __slots__ = ("details", "message", "path", "position")

    def __init__(self, path: str, position: str, message: str) -> None:
        self.path = path
        self.position = position
        self.message = message
        self.details: list[str] = []  # Whole lines that belong under it.


def render(items: Iterable[Diagnostic | str]) -> str:
    """A string is a line that is no diagnostic. It keeps its place, so groups end at it."""
    shown: list[str] = []
    files: dict[str, list[Diagnostic]] = {}
    for item in (*items, ""):
        if isinstance(item, Diagnostic):
            files.setdefault(item.path, []).append(item)
            continue
        for path, found in files.items():
            rows = _rows(found)
            shown.append(f"{path}:{rows}" if len(found) == 1 else f"{path}:\n{rows}")
        files = {}
        shown.append(item)
    return "".join(shown)


def _rows(found: list[Diagnostic]) -> str:
    messages: dict[str, dict[str, list[str]]] = {}
    for each in found:
        by_details = messages.setdefault(each.message, {})
        by_details.setdefault("".join(each.details), []).append(each.position)
    return "".join(
        f"{','.join(positions)}: {'(same)' if again else message}\n{details}"
        for message, by_details in messages.items()
        for again, (details, positions) in enumerate(by_details.items())
    )


def under_arrows(text: str) -> Iterator[Diagnostic | str]:
    """The form of rustc and ruff: a message, `--> path:line:column`, then what explains it."""
    block = r"(?m)^(\S.*)\n *--> (\S.*):(\d+:\d+)\n((?:(?:[ \d]|\.\.\.|help: |note: ).*\n)*)\n?"
    done = 0
    for match in re.finditer(block, text):
        if match.start() > done:
            yield text[done : match.start()]
        found = Diagnostic(match[2], match[3], match[1])
        found.details.append(match[4])
        yield found
        done = match.end()
    yield text[done:]
