"""A short list with one row chosen: completions, and a question's options."""

from collections.abc import Sequence

from rich.text import Text
from textual.widgets import Static

from rift.extensions.common.text import inert
from rift.hosts.tui.blocks import tone
from rift.hosts.tui.themes import BUILT_IN

ROWS = 6


class Menu(Static):
    def __init__(self, id: str) -> None:
        super().__init__(id=id)
        self.items: Sequence[tuple[str, str]] = ()  # Each with a description.
        self.at = 0
        self.palette = BUILT_IN["dark"]
        self.display = False

    @property
    def chosen(self) -> str:
        return self.items[self.at][0]

    def offer(self, items: Sequence[tuple[str, str]]) -> None:
        if items != self.items:
            self.items, self.at, self.display = items, 0, bool(items)
            self.step(0)

    def step(self, by: int) -> None:
        self.at = (self.at + by) % max(len(self.items), 1)
        start = max(min(self.at - ROWS // 2, len(self.items) - ROWS), 0)
        shown, rows = self.items[start : start + ROWS], []
        width = max((len(name) for name, about in shown if about), default=0)
        for at, (name, about) in enumerate(shown, start):
            label = inert(" ".join(name.split())).ljust(width)
            row = Text(f"{'❯' if at == self.at else ' '} {label}")
            if at == self.at:
                row.stylize(tone(self.palette, "accent"))
                row.stylize("bold")
            rows.append(row.append(f"  {inert(about)}" * bool(about), tone(self.palette, "muted")))
        if len(self.items) > ROWS:
            rows.append(Text(f"  {self.at + 1} of {len(self.items)}", tone(self.palette, "muted")))
        self.update(Text("\n").join(rows))
