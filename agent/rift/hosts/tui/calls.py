"""What the screen knows of one tool call."""

import time
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from rift.extensions.common import text

if TYPE_CHECKING:
    from rift.runtime.events import AfterToolCall

_MOST_LIVE = 1 << 16  # Characters kept of a running call's output.


@dataclass(eq=False)
class Call:
    tool: str
    args: dict[str, Any]
    started: float | None = None  # None until it runs.
    live: str = field(default="", repr=False)
    end: "AfterToolCall | None" = None

    @property
    def title(self) -> str:
        return text.call(self.tool, self.args)

    @property
    def seconds(self) -> float:
        if self.end:
            return self.end.duration
        return time.monotonic() - self.started if self.started else 0

    def add_output(self, more: str) -> None:
        self.live = (self.live + more)[-_MOST_LIVE:]

    def last_lines(self, count: int) -> list[str]:
        """The end of the live output, as a terminal would have left it."""
        rows = self.live.rstrip().rsplit("\n", count)[-count:] if self.live.strip() else []
        return [text.without_escapes(row).rstrip("\r").rpartition("\r")[2] for row in rows]


def clock(seconds: float) -> str:
    """`12s`, or `3m 05s`."""
    minutes, rest = divmod(int(seconds), 60)
    return f"{minutes}m {rest:02}s" if minutes else f"{rest}s"
