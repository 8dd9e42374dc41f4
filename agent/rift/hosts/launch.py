"""What the command line asks for, whichever host then runs it."""

import json
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from rift.loader import Options
from rift.messages import Json, Usage
from rift.runtime import events
from rift.runtime.core import Runtime
from rift.session import Session


@dataclass(frozen=True)
class Launch:
    options: Options
    resume: str | None = None
    is_continued: bool = False
    trace: str | None = None
    flags: tuple[str, ...] = ()  # To start another rift like this one.

    def session(self, cwd: str = ".", **given: Any) -> Session:
        """A Session with no conversation yet. Subscribe to it, and then `open` it."""
        return Session(self.options, cwd, on_runtime=self._trace, **given)

    def open(self, session: Session) -> None:
        session.open(self.resume, latest=self.is_continued)

    def _trace(self, runtime: Runtime) -> None:
        if self.trace:
            open(self.trace, "a").close()  # A bad path fails now, and not after the turn.
            runtime.on_event(Tally(runtime, self.trace))


class Tally:
    """Follows the events of one turn after another, and may append a line for each to a file."""

    def __init__(self, runtime: Runtime, trace: str | None = None) -> None:
        self._runtime = runtime
        self._trace = trace
        self.tools: list[Json] = []
        self._last_prompt = 0

    def __call__(self, event: events.Event) -> None:
        match event:
            case events.TurnStart():
                self.tools = []
                self._last_prompt = 0
            case events.AfterToolCall(tool=name, result=result):
                self.tools.append({"name": name, "ok": result.ok})
            case events.TokenUsageDone(usage):
                self._last_prompt = usage.input_tokens
            case events.TurnEnd() if self._trace:
                line: dict[str, Any] = {"version": 1, "time": datetime.now(UTC).isoformat()}
                line |= {"session": self._runtime.id, "model": self._runtime.model}
                line |= {"stop_reason": event.stop_reason, "stats": self.stats(event)}
                line |= {"tools": self.tools, "counters": event.counters}
                with open(self._trace, "a", encoding="utf-8") as file:
                    file.write(f"{json.dumps(line)}\n")

    def stats(self, *ends: events.TurnEnd) -> Json:
        usage = sum((end.usage for end in ends if end.usage), Usage())
        seconds = sum(end.duration for end in ends)
        return {
            "iterations": sum(end.steps for end in ends),
            "prompt_tokens": self._last_prompt,
            "billed_prompt_tokens": usage.input_tokens,
            "output_tokens": usage.output_tokens,
            "duration_ms": round(seconds * 1000),
            "tokens_per_sec": round(usage.output_tokens / seconds, 1) if seconds else 0.0,
        }
