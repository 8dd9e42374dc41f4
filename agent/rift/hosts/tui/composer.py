"""The input box: several lines, history, and completions."""

import re
from collections.abc import Callable, Sequence

from textual import events
from textual.message import Message
from textual.widgets import TextArea

from rift.extensions.common.text import inert
from rift.hosts.tui.menu import Menu

Items = Sequence[tuple[str, str]]
_NEW_LINE = ("shift+enter", "alt+enter", "ctrl+j")


class Composer(TextArea):
    class Sent(Message):
        def __init__(self, text: str) -> None:
            super().__init__()
            self.text = text

    def __init__(self, menu: Menu, complete: Callable[[str], Items]) -> None:
        hint = "Ask anything. / for commands, @ for files"
        super().__init__(id="input", highlight_cursor_line=False, placeholder=hint)
        self.cursor_blink = False
        self.past: list[str] = []
        self.intercept: Callable[[str], bool] = lambda key: False  # An open question comes first.
        self._menu, self._complete = menu, complete
        self._back, self._draft = 0, ""

    def put(self, text: str) -> None:
        self.text = text
        self.move_cursor(self.document.end)

    def paste(self, text: str) -> None:
        done = self.replace(inert(re.sub(r"\r\n?", "\n", text)), *self.selection)
        self.move_cursor(done.end_location)

    async def _on_paste(self, event: events.Paste) -> None:
        event.prevent_default().stop()
        self.intercept("paste")
        self.paste(event.text)

    def _word(self) -> str:
        """The command or the mention that ends at the cursor."""
        before = self.get_text_range((0, 0), self.cursor_location)
        found = re.search(r"(?:\A/|(?<!\S)@)\S*\Z", before[-1000:])
        return found[0] if found else ""

    def suggest(self) -> None:
        is_recalled = self._back and self.text == self.past[-self._back]
        self._menu.offer(self._complete(word) if (word := self._word()) and not is_recalled else ())

    def on_text_area_changed(self) -> None:
        self.suggest()

    async def _on_key(self, event: events.Key) -> None:
        if self.intercept(event.key) or self._handled(event.key):
            event.prevent_default().stop()

    def _handled(self, key: str) -> bool:
        menu, (row, column) = self._menu, self.cursor_location
        if key in ("enter", "tab"):
            self.suggest()  # Keys may arrive faster than the menu follows them.
        is_whole = any(name == self._word() for name, _ in menu.items) and not menu.at
        if menu.items and key in ("up", "down"):
            menu.step(1 if key == "down" else -1)
        elif menu.items and (key == "tab" or (key == "enter" and not is_whole)):
            self.replace(f"{menu.chosen} ", (row, column - len(self._word())), (row, column))
        elif key in _NEW_LINE:
            self.insert("\n")
        elif key == "enter" and self.document[row][:column].endswith("\\"):
            self.replace("\n", (row, column - 1), (row, column))
        elif key == "enter":
            self._send()
        elif key == "up" and self.navigator.is_first_wrapped_line(self.cursor_location):
            self._recall(1)
        elif key == "down" and self.navigator.is_last_wrapped_line(self.cursor_location):
            self._recall(-1)
        else:
            return key == "tab"
        return True

    def _send(self) -> None:
        if text := self.text.strip():
            self.past += [text] * (self.past[-1:] != [text])
            self._back = 0
            self.put("")
            self.post_message(self.Sent(text))

    def _recall(self, step: int) -> None:
        if self._back and self.text != self.past[-self._back]:
            self._back = 0  # It has been edited, and is the draft now.
        if 0 <= self._back + step <= len(self.past):
            self._draft = self._draft if self._back else self.text
            self._back += step
            self.put(self.past[-self._back] if self._back else self._draft)
