"""The screen: its layout, its keys, and a beat at which it draws what has happened."""

import asyncio
import signal
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any, ClassVar

from rich.text import Text
from textual import events
from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.widgets import Static

from rift.extensions.common.text import inert
from rift.hosts.tui import themes
from rift.hosts.tui.composer import Composer
from rift.hosts.tui.menu import Menu
from rift.hosts.tui.pane import Pane
from rift.hosts.tui.picker import Picker, Question
from rift.hosts.tui.status import Status

if TYPE_CHECKING:
    from textual.widgets import Input

    from rift.hosts.launch import Launch
    from rift.hosts.tui.controller import Controller
    from rift.hosts.tui.session import Session

_BEAT = 1 / 20
_NARROW = 70  # Columns, under which the activity pane starts hidden.
_KEYS = {
    "escape": "escape",
    "ctrl+c": "interrupt",
    "ctrl+d": "leave",
    "ctrl+v": "paste",
    "ctrl+t": "mouse",
    "ctrl+o": "thinking",
    "ctrl+b": "side",
    "pageup": "page(-1)",
    "pagedown": "page(1)",
}


class Chat(App[None]):
    ENABLE_COMMAND_PALETTE = False
    ALLOW_SELECT = False
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding(key, action, priority=True) for key, action in _KEYS.items()
    ]
    CSS = """
    #panes { height: 1fr }
    #transcript { width: 1fr; height: 1fr; margin: 0 1 }
    #side { width: 36%; max-width: 70; border-left: solid $line; padding-left: 1 }
    #plan { max-height: 40%; border-bottom: solid $line; display: none }
    #activity { height: 1fr }
    #picker { border: round $warning; padding: 0 1 }
    #completions { padding: 0 1; border-top: solid $line }
    #completions { text-wrap: nowrap; text-overflow: ellipsis }
    #input, #answer { height: auto; max-height: 40%; padding: 0 1; border: round $line }
    #input { scrollbar-size-vertical: 1 }
    #status { height: 1; padding: 0 1 }
    """

    def __init__(self, launch: Callable[[], "Launch"]) -> None:
        super().__init__()
        self.inbox: deque[Any] = deque()
        self.controller: Controller | None = None
        self.failure: Exception | None = None
        self.next_argv: list[str] | None = None
        self.transcript, self.activity, self.picker = (
            Pane("transcript"),
            Pane("activity"),
            Picker(lambda: bool(self.composer.text)),
        )
        self.completions, self._plan, self._bar = (
            Menu("completions"),
            Static(id="plan"),
            Static(id="status"),
        )
        self._side = Vertical(self._plan, self.activity, id="side")
        self.composer: Composer = Composer(self.completions, self._complete)
        self.composer.intercept = self.picker.takes
        self._launch, self._early = launch, list[str]()
        self._answer: Input | None = None
        self._drawn: object = None
        self._flash = ("", 0.0)
        self._has_mouse = True
        self._wants_side: bool | None = None
        self.paint("dark", themes.BUILT_IN["dark"])

    @property
    def session(self) -> "Session | None":
        return self.controller.session if self.controller else None

    def compose(self) -> ComposeResult:
        yield Horizontal(self.transcript, self._side, id="panes")
        yield from (self.picker, self.completions, self.composer, self._bar)

    def on_mount(self) -> None:
        self.composer.focus()
        self.set_interval(_BEAT, self.beat)
        self.call_after_refresh(threading.Thread(target=self._load, daemon=True).start)
        for name in ("SIGTERM", "SIGHUP", "SIGINT"):
            with suppress(AttributeError, NotImplementedError, RuntimeError):
                asyncio.get_running_loop().add_signal_handler(getattr(signal, name), self.exit)

    def _load(self) -> None:
        from rift.hosts.tui.controller import Controller

        try:
            self.controller = Controller(self, launch := self._launch())
            self.controller.open(launch)
        except Exception as error:
            self.failure = error
            self.inbox.append(self.exit)

    def paint(self, name: str, palette: themes.Palette) -> None:
        self.register_theme(theme := themes.textual_theme(name, palette))
        self.theme, self._palette = theme.name, palette
        self.completions.palette = self.picker.menu.palette = palette
        for pane in (self.transcript, self.activity, self.picker.detail):
            pane.palette = palette

    def pin(self, plan: str) -> None:
        self._plan.display = bool(plan)
        self._plan.update(Text(inert(plan)))

    def flash(self, words: str) -> None:
        self._flash = words, time.monotonic() + 2

    def beat(self) -> None:
        for _ in range(len(self.inbox)):
            item = self.inbox.popleft()
            if isinstance(item, Question):
                self.picker.add(item)
            elif callable(item):
                item()
            elif self.controller:
                self.controller.heard(item)
        if self.controller and not self.inbox:
            while self._early:
                self.controller.submit(self._early.pop(0))
            self.controller.advance()
        self._place_answer()
        self.transcript.redraw()
        self.activity.redraw()
        status = self.controller.status() if self.controller else Status()
        notes = [status.state, self._flash[0] * (time.monotonic() < self._flash[1])]
        notes += ["PgDn for more" * bool(self.transcript.top), "mouse off" * (not self._has_mouse)]
        status = replace(status, state=", ".join(filter(None, notes)))
        if (drawn := (status, self._palette, self.size.width)) != self._drawn:
            self._drawn = drawn
            self._bar.update(status.drawn(self._palette, self.size.width), layout=False)

    def _place_answer(self) -> None:
        """A question without options gets a field of its own, so that a draft stays a draft."""
        asked = self.picker.waiting[0] if self.picker.wants_text else None
        if self._answer and self._answer.name != str(id(asked)):
            self._answer.remove()
            self._answer, self.composer.display = None, True
            self.composer.focus()
        elif asked and not self._answer:
            from textual.widgets import Input

            self._answer = Input(password=asked.secret, name=str(id(asked)), id="answer")
            self.mount(self._answer, before=self.composer)
            self.composer.display = False
            self._answer.focus()

    def on_input_submitted(self, event: "Input.Submitted") -> None:
        if self.picker.waiting and not self.picker.menu.items and self.picker.is_settled:
            self.picker.answer(event.value or None)

    def _complete(self, word: str) -> list[tuple[str, str]]:
        return self.controller.complete(word) if self.controller else []

    def on_composer_sent(self, event: Composer.Sent) -> None:
        self._early.append(event.text)

    def on_pane_selected(self, event: Pane.Selected) -> None:
        if self.controller and event.text:
            self.controller.copy(event.text)

    def on_resize(self, event: events.Resize) -> None:
        wanted = self._wants_side
        self._side.display = event.size.width >= _NARROW if wanted is None else wanted
        self.call_after_refresh(self.picker.fit)

    def on_mouse_down(self, event: events.MouseDown) -> None:
        if event.button == 3:
            self.action_paste()

    def insert(self, text: str) -> None:
        if self._answer:
            self._answer.insert_text_at_cursor(inert(" ".join(text.splitlines())))
        else:
            self.composer.paste(text)

    def action_escape(self) -> None:
        """One thing at a time: a highlight, the completions, a question, and then the turn."""
        asked = self.picker.waiting[0] if self.picker.waiting else None
        if self.transcript.unmark() | self.activity.unmark():
            return
        if self.completions.items:
            self.completions.offer(())
        elif asked and "allow once" not in asked.options:
            self.picker.answer(None)
        else:
            self._stop()

    def _stop(self) -> None:
        if self.controller:
            self.controller.cancel()
        self.picker.dismiss_all()

    def action_interrupt(self) -> None:
        if self.picker.waiting or (self.session and self.session.work):
            self._stop()
        elif self.composer.text:
            self.composer.put("")
        elif self._flash[0].startswith("Ctrl+C") and time.monotonic() < self._flash[1]:
            self.exit()
        else:
            self.flash("Ctrl+C again leaves")

    def action_leave(self) -> None:
        if self._answer or self.composer.text:
            (self._answer or self.composer).action_delete_right()
        else:
            self.exit()

    def action_paste(self) -> None:
        if self.controller:
            self.controller.session.aside(self.controller.paste)

    def action_mouse(self) -> None:
        self._has_mouse ^= True
        if self._driver:
            modes = (1000, 1003, 1015, 1006)
            self._driver.write(
                "".join(f"\x1b[?{n}{'h' if self._has_mouse else 'l'}" for n in modes)
            )

    def action_thinking(self) -> None:
        if self.controller:
            self.controller.feed.toggle_thinking()

    def action_side(self) -> None:
        self._side.display = self._wants_side = not self._side.display

    def action_page(self, direction: int) -> None:
        has_detail = self.picker.waiting and self.picker.detail.display
        (self.picker.detail if has_detail else self.transcript).page(direction)
