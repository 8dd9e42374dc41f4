"""Whoever shows a Runtime's questions and notices to a person."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from rift.runtime.changes import Change


class Host:
    """As it is, this answers nothing. Override methods, and list them in `capabilities`.

    They may be called from any thread, and should return None when the turn is cancelled.
    """

    capabilities: frozenset[str] = frozenset()  # ask, confirm, notify, progress, review, schedule

    def ask(
        self,
        question: str,
        options: Sequence[str] | None = None,
        secret: bool = False,
        detail: str = "",
    ) -> str | None:
        """`detail` is what the question is about, such as a diff."""
        return None

    def confirm(self, question: str) -> bool | None:
        return False

    def notify(self, message: str, level: str = "info") -> None:
        pass

    @contextmanager
    def progress(self, label: str) -> Iterator[None]:
        yield

    def review(self, tool: str, change: Change) -> str | None:
        """In place of an approval: the text to write, or None to reject the change."""
        return None

    def schedule(self, seconds: float, line: str | None) -> None:
        """Run a slash command later, when idle. It replaces the one before, and None drops that."""


class Relay(Host):
    """`runtime.host`: it declines what the host cannot answer, and makes each notice an event."""

    def __init__(self, host: Host, on_notice: Callable[[str, str], None]) -> None:
        self._host = host
        self._on_notice = on_notice

    @property
    def capabilities(self) -> frozenset[str]:  # type: ignore[override]
        return frozenset(self._host.capabilities)

    def ask(
        self,
        question: str,
        options: Sequence[str] | None = None,
        secret: bool = False,
        detail: str = "",
    ) -> str | None:
        if "ask" not in self.capabilities:
            return None
        return self._host.ask(question, options, secret, detail)

    def confirm(self, question: str) -> bool | None:
        if "confirm" in self.capabilities:
            return self._host.confirm(question)
        return self.ask(question, ["yes", "no"]) == "yes"

    def notify(self, message: str, level: str = "info") -> None:
        if "notify" in self.capabilities:
            self._host.notify(message, level)
        self._on_notice(message, level)

    @contextmanager
    def progress(self, label: str) -> Iterator[None]:
        with (self._host if "progress" in self.capabilities else Host()).progress(label):
            yield

    def review(self, tool: str, change: Change) -> str | None:
        return self._host.review(tool, change)

    def schedule(self, seconds: float, line: str | None) -> None:
        if "schedule" in self.capabilities:
            self._host.schedule(seconds, line)
