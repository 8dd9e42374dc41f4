"""Questions, one at a time: approvals, trust, the model's own, and lists to choose from."""

import queue
import time
from collections import deque
from collections.abc import Callable, Sequence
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
    def __init__(self, has_draft: Callable[[], bool]) -> None:
        super().__init__(id="picker")
        self._has_draft = has_draft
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

    def withdraw(self, question: Question) -> None:
        if self.waiting and self.waiting[0] is question:
            self.answer(None)
        elif question in self.waiting:
            self.waiting.remove(question)

    def dismiss_all(self) -> None:
        while self.waiting:
            self.answer(None)

    def _show(self) -> None:
        self.display = bool(self.waiting)
        self.menu.offer(())
        if self.waiting:
            asked = self.waiting[0]
            self._shown_at, self._is_typing = time.monotonic(), self._has_draft()
            is_long = "\n" in asked.text or len(asked.text) > 200  # It then scrolls.
            self.question.update(Text("A question" if is_long else inert(asked.text), "bold"))
            self.menu.offer([(option, "") for option in asked.options])
            blocks = [Block("text", asked.text, gap=False)] * is_long
            kind = "diff" if asked.detail.startswith("@@ ") else "yellow"
            self.detail.reset(
                blocks + [Block(kind, asked.detail, gap=False)] * bool(asked.detail), (0, 0)
            )
            self.fit()

    def fit(self) -> None:
        """The detail gets what room there is, and the border says if it has more."""
        if self.waiting:
            width, height = self.app.size
            count = sum(len(b.lines(width - 4, self.detail.palette)) for b in self.detail.blocks)
            room = max(height - 11 - min(len(self.menu.items), 7), 2)
            self.detail.display = bool(count)
            self.detail.styles.height = min(count, room)
            more = f"PgDn: {count - room} more lines · " * (count > room)
            self.border_subtitle = more + (
                "↑↓ Enter · Esc" if self.menu.items else "Tab, type, Enter · Esc skips"
            )

    @property
    def is_settled(self) -> bool:
        return time.monotonic() - self._shown_at >= GUARD

    @property
    def wants_text(self) -> bool:
        """A message that is being written is not taken for the answer."""
        self._is_typing &= bool(self.menu.items) or self._has_draft()
        return bool(self.waiting) and not self.menu.items and not self._is_typing

    def takes(self, key: str) -> bool:
        """Someone who is typing a message must touch an arrow before Enter is an answer."""
        if not self.menu.items:
            self._is_typing &= key != "tab"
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
