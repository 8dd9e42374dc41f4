"""What a slash command is given."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from rift.cancel import Cancel
from rift.messages import Json
from rift.runtime.events import CommandOutput, Event
from rift.runtime.host import Host

if TYPE_CHECKING:
    from rift.runtime.core import Runtime
    from rift.runtime.turn import Response


@dataclass(frozen=True)
class CommandContext:
    runtime: "Runtime"
    name: str
    args: str
    cancel_flag: Cancel
    prompt: Callable[[str], "Response"]  # The only way for a command to start a turn.
    command: Callable[[str, str], None]  # Runs another, by name and arguments.

    @property
    def host(self) -> Host:
        return self.runtime.host

    @property
    def settings(self) -> Json:
        return self.runtime.settings

    def say(self, text: str, syntax: str = "text") -> None:
        self.emit(CommandOutput(self.name, text, syntax))

    def emit(self, event: Event) -> None:
        self.runtime.emit(event)

    def ask(
        self, question: str, options: Sequence[str] | None = None, secret: bool = False
    ) -> str | None:
        return self.host.ask(question, options, secret)

    def confirm(self, question: str) -> bool:
        return bool(self.host.confirm(question))
