"""Presenters drop known noise from a known tool's output, and say so.

Each is a module with `present(output)`, named by a row of `table.py` and imported only when its
command ran. It returns one text for each stream, or None to decline. It removes only lines that it
recognises, and never starts a process, prints or counts tokens.
"""

import sys


class Output:
    __slots__ = ("argv", "complete", "exit_code", "streams")

    def __init__(
        self,
        argv: list[str],
        streams: list[str],
        exit_code: int | None = None,
        *,
        complete: bool = True,
    ) -> None:
        self.argv = argv  # The tool's own, without any launcher.
        self.streams = streams  # stdout and stderr, or the two merged.
        self.exit_code = exit_code
        self.complete = complete  # False when the text was cut, so that totals prove nothing.


def present(name: str, output: Output) -> list[str] | None:
    module = f"sift.presenters.{name.replace('-', '_')}"
    __import__(module)  # importlib costs start-up time.
    shown: list[str] | None = sys.modules[module].present(output)
    return shown


def omitted(count: int, what: str) -> str:
    """The line left where rows were removed. `what` is singular."""
    return f"[sift omitted {count} {what}{'' if count == 1 else 's'}]\n"
