"""Questions, one at a time: approvals, trust, the model's own, and lists to choose from."""

import queue
import time
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import VerticalGroup
from textual.widgets import Static

from rift.extensions.common.text import inert
from rift.hosts.tui.blocks import Block
from rift.hosts.tui.menu import Menu
from rift.hosts.tui.pane import Pane

GUARD = 0.4  # Seconds in which Enter is taken to have been meant for the input box.


@dataclass
class Question:
    text: str
    options: Sequence[str]
    secret: bool = False
    detail: str = ""
    answers: "queue.SimpleQueue[str | None]" = field(default_factory=queue.SimpleQueue)


class Picker(VerticalGroup):
    def __init__(self) -> None:
        super().__init__(id="picker")
        self.waiting: deque[Question] = deque()
        self.question, self.detail, self.menu = Static(), Pane("detail"), Menu("options")
        self.display = False
        self._shown_at = 0.0
        self._is_typing = False

    def compose(self) -> ComposeResult:
        yield from (self.question, self.detail, self.menu)

    def add(self, question: Question) -> None:
        self.waiting.append(question)
        if len(self.waiting) == 1:
            self._show()

    def answer(self, text: str | None) -> None:
        self.waiting.popleft().answers.put(text)
        self._show()

    def dismiss_all(self) -> None:
        while self.waiting:
            self.answer(None)

    def _show(self) -> None:
        self.display = bool(self.waiting)
        self.menu.offer(())
        if self.waiting:
            asked = self.waiting[0]
            self._shown_at, self._is_typing = time.monotonic(), False
            self.question.update(Text(inert(asked.text), "bold"))
            self.menu.offer([(option, "") for option in asked.options])
            kind = "diff" if asked.detail.startswith("@@ ") else "yellow"
            self.detail.reset([Block(kind, asked.detail, gap=False)], top=(0, 0))
            self.fit()

    def fit(self) -> None:
        """The detail gets what room there is, and the border says if it has more."""
        if self.waiting:
            width, height = self.app.size
            count = len(self.detail.blocks[0].lines(width - 4, self.detail.palette))
            room = max(height - 11 - min(len(self.menu.items), 7), 2)
            self.detail.display = bool(self.waiting[0].detail)
            self.detail.styles.height = min(count, room)
            more = f"PgDn: {count - room} more lines · " * (count > room)
            self.border_subtitle = more + (
                "↑↓ Enter · Esc" if self.menu.items else "Enter · Esc skips"
            )

    @property
    def is_settled(self) -> bool:
        return time.monotonic() - self._shown_at >= GUARD

    def takes(self, key: str) -> bool:
        """Someone who is typing a message must touch an arrow before Enter is an answer."""
        if not self.menu.items:
            return False
        if key in ("up", "down"):
            self.menu.step((1 if key == "down" else -1) * (not self._is_typing))
            self._is_typing = False
        elif key != "enter":
            self._is_typing = True
        elif self.is_settled and not self._is_typing:
            self.answer(self.menu.chosen)
        elif self._is_typing:
            self.border_subtitle = "Press ↑ or ↓ first, then Enter"
        return key in ("up", "down", "enter")
