"""The Runtime: one conversation, and everything that acts on it."""

import datetime
import os
import threading
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar
from typing import Any, TypedDict, Unpack, overload

from rift.cancel import CURRENT, Cancel, current
from rift.errors import BusyError, Cancelled, ConfigurationError, RiftError
from rift.messages import Image, Json, Message, Usage
from rift.runtime import events, prompt
from rift.runtime.changes import Journal
from rift.runtime.commands import CommandContext
from rift.runtime.context import Context
from rift.runtime.conversation import VERSION, Conversation
from rift.runtime.events import Event
from rift.runtime.extension import Command, Extension, Registry, Skill
from rift.runtime.hooks import Hooks
from rift.runtime.host import Host, Relay
from rift.runtime.jobs import JobCompletion, Jobs
from rift.runtime.models import Models, level_of
from rift.runtime.permissions.gate import Gate
from rift.runtime.ports import Disk, Keys
from rift.runtime.streams import Sink, Streams, iterate
from rift.runtime.tools import Tool
from rift.runtime.turn import Response, Turn


class Parts(TypedDict, total=False):
    images: Sequence[Image]
    attached: str  # Text that the model reads after the prompt.


class Runtime:
    """It prints nothing and reads no config. docs/embedding.md describes each member."""

    def __init__(
        self,
        model: str,
        *,
        extensions: Iterable[Extension] = (),
        tools: Collection[str] | None = None,
        settings: Json | None = None,
        host: Host | None = None,
        cwd: str | os.PathLike[str] = ".",
        name: str = "rift",
        instructions: str | None = None,
        max_steps: int | None = None,
        reasoning: str | None = None,
        model_options: Json | None = None,
        max_tokens: int | None = None,
        native_tools: Json | None = None,
        credentials: Keys | None = None,
        env: Mapping[str, str] | None = None,
        clock: Callable[[], float] = time.monotonic,
        snapshot: Json | None = None,
        disk: Disk | None = None,
    ) -> None:
        self.cwd = os.path.abspath(cwd)
        self.name, self.instructions, self.max_steps = name, instructions, max_steps
        self.env = dict(os.environ) if env is None else env
        self.clock, self.disk, self.date = clock, disk, datetime.date.today()
        self.parent: Runtime | None = None
        self.fence: str | None = None  # A folder outside which no file may be written or edited.
        self.host = Relay(host or Host(), self.emit)
        self.conversation = Conversation(snapshot)
        self.context = Context(self.conversation)
        roots = disk.roots if disk else [self.cwd]
        self.journal, self.gate, self.hooks = Journal(), Gate(roots), Hooks(self)
        self.jobs = Jobs(lambda job: self.emit(events.JobStart(job.id, job.command)))
        options = {"model_options": model_options, "max_tokens": max_tokens}
        self.models = Models(self.env, credentials or {}, native_tools=native_tools, **options)
        self.models.name, self.models.reasoning = model, level_of(reasoning)
        self.registry, self.cancel_flag = Registry(), Cancel()
        self.errors: list[Json] = []
        self.turn_usage: list[Usage | None] = []
        self.before_operation: list[Callable[[], object]] = []
        self._allowed = None if tools is None else {name.lower() for name in tools}
        self._streams = Streams()
        self._lock, self._inside = threading.Lock(), ContextVar("inside", default=False)
        self.outer_flag: Cancel | None = None  # Setting it cancels each turn.
        self.steering: Callable[[], Iterable[Message]] = tuple  # Asked between a turn's steps.
        self._flags: set[Cancel] = set()  # Of what is running.
        self._switched = self._closed = False
        self._starting: str | None = "restore" if snapshot else "new"
        self.gate.configure(settings or {})  # Extensions may read files as they load.
        self._install(self._built(extensions, settings or {}, self.errors), settings or {})
        self.models.split(model)
        self._restore(snapshot or {})

    def _restore(self, snapshot: Json) -> None:
        self.conversation.close_calls()
        for message in self.messages:
            if message.is_prompt or not self.turn_usage:
                self.turn_usage.append(None)
            if message.usage:
                self.spend(message.usage)
        try:
            self.models.reasoning = level_of(snapshot.get("reasoning") or self.reasoning)
            if saved := snapshot.get("model"):
                if (prefix := self.models.split(saved)[0]) in self.models.providers:
                    self.models.key(prefix or "")
                self.models.name, self._switched = saved, True
        except ConfigurationError as error:
            self.host.notify(f"Going on with {self.model}. {error}", "warning")
        if self.conversation.skills:
            self.conversation.skills = [n for n in self.conversation.skills if n in self.skills]

    def _built(
        self, extensions: Iterable[Extension], settings: Json, errors: list[Json] | None
    ) -> Registry:
        """Without a list for `errors`, the first is raised."""
        registry = Registry()
        for each in {each.name: each for each in extensions}.values():
            try:
                replaced = registry.absorb(each.registry(self, settings))
            except Exception as error:
                if errors is None:
                    raise
                errors.append({"extension": each.name, "error": error})
                self.host.notify(f"The extension {each.name} was left out: {error}", "error")
            else:
                for what in replaced:
                    self.host.notify(f"The extension {each.name} replaces {what}.")
        return registry

    def _install(self, registry: Registry, settings: Json) -> None:
        self.gate.configure(settings)
        own = {name: keys | settings.get(name, {}) for name, keys in registry.declared.items()}
        self.registry, self.settings = registry, {**settings, **own}
        self.models.settings, self.models.custom = self.settings, registry.providers

    def rebuild(self, extensions: Iterable[Extension], settings: Json | None = None) -> None:
        """Replace all that extensions registered. If one fails, it raises and nothing changes."""
        with self._operation(None, nested=self._inside.get()):
            settings = self.settings if settings is None else settings
            registry = self._built(extensions, settings, None)
            Gate([]).configure(settings)  # A bad rule must fail before anything ends.
            self.hooks.tell(ended := events.SessionEnd("reload"))
            self._install(registry, settings)
            self.errors.clear()
            self._starting = self._starting or "reload"
        if self._starting == "reload":
            self.emit(ended)

    def child(
        self,
        *,
        model: str | None = None,
        tools: Collection[str] | None = None,
        instructions: str = "",
        cwd: str | None = None,
        host: Host | None = None,
        cancel_flag: Cancel | None = None,
    ) -> "Runtime":
        """A new conversation, with this one's extensions and gate and at most its tools."""
        names = [
            name for name in self.tools if tools is None or name.lower() in map(str.lower, tools)
        ]
        base = self.instructions or prompt.BASE.format(name=self.name)
        child = Runtime(self.model, tools=names, host=host, cwd=cwd or self.cwd, env=self.env)
        child.parent, child.instructions = self, f"{base}\n\n{instructions}".strip()
        child.registry, child.settings, child.gate = self.registry, self.settings, self.gate
        child.models, child.disk = self.models.copy(model or self.model), self.disk
        child.journal = child.journal if cwd else self.journal
        child.max_steps, child._starting, child.outer_flag = self.max_steps, None, cancel_flag
        child.models.split(child.model)
        return child

    @property
    def id(self) -> str:
        return self.conversation.id

    @property
    def messages(self) -> list[Message]:
        return self.conversation.messages

    @property
    def busy(self) -> bool:
        return self._lock.locked()

    @property
    def declared_settings(self) -> dict[str, Json]:
        return self.registry.declared

    @property
    def model(self) -> str:
        return self.models.name

    @model.setter
    def model(self, name: str) -> None:
        self.models.split(name)
        self.models.name, self._switched = name, True
        self.context.restart()
        self.conversation.record("model", value=name)

    @property
    def reasoning(self) -> str | None:
        return self.models.reasoning

    @reasoning.setter
    def reasoning(self, level: str | None) -> None:
        self.models.reasoning = level_of(level)
        self.conversation.record("reasoning", value=self.reasoning or "auto")

    @property
    def tally(self) -> Usage | None:
        spent = list(filter(None, self.turn_usage))
        return sum(spent, Usage()) if spent else None

    def spend(self, usage: Usage) -> None:
        """Add a model call to the latest turn's usage."""
        self.turn_usage[-1:] = [sum(filter(None, self.turn_usage[-1:]), usage)]

    @property
    def tools(self) -> dict[str, Tool]:
        """Those that the model is offered now."""
        more = (tool for source in self.registry.tool_sources for tool in source(self))
        found = self.registry.tools | {t.name: t for t in more if t.name not in self.registry.tools}
        return {name: tool for name, tool in found.items() if self.offers(tool)}

    def offers(self, tool: Tool) -> bool:
        is_allowed = self._allowed is None or tool.name.lower() in self._allowed
        return is_allowed and (not tool.offered or tool.offered(self))

    @property
    def commands(self) -> list[Command]:
        more = (each for source in self.registry.command_sources for each in source(self))
        return [*self.registry.commands.values(), *more]

    @property
    def skills(self) -> dict[str, Skill]:
        found: dict[str, Skill] = {}
        for skill in (each for source in self.registry.skill_sources for each in source(self)):
            found.setdefault(skill.name, skill)
        return found

    def system_prompt(self) -> str:
        return prompt.system(self)

    def emit(self, event: Event) -> None:
        self.hooks.tell(event, "stream")
        self._streams.emit(event)

    def report_context(self) -> None:
        self.emit(events.ContextUsed(self.context.used(), self.models.window))

    def on_event(self, listener: Sink) -> None:
        """Every event, at once and on the thread that made it, between turns too."""
        self._streams.listeners.append(listener)

    def on_message(self, observer: Callable[[Message], object]) -> None:
        self.conversation.on_message.append(observer)

    def on_job_exit(self, observer: Callable[[JobCompletion], object]) -> None:
        self.jobs.on_exit.append(observer)

    @overload
    def prompt(self, text: str, **parts: Unpack[Parts]) -> Iterator[Event]: ...
    @overload
    def prompt(self, text: str, on_event: Sink, **parts: Unpack[Parts]) -> Response: ...
    def prompt(self, text: str, on_event: Sink | None = None, **parts: Unpack[Parts]) -> Any:
        """One turn, on this thread. Without `on_event`, it runs as the result is iterated."""
        message = Message("user", text, tuple(parts.get("images", ())), parts.get("attached", ""))
        return self._streamed(lambda: self._turn(message), on_event)

    def ask(self, text: str, **parts: Unpack[Parts]) -> Response:
        return self.prompt(text, lambda _: None, **parts)

    def follow_up(self, on_event: Sink | None = None) -> Any:
        """A turn that reports the jobs that have ended. With none, nothing happens."""
        return self._streamed(lambda: self._turn(None) if self.jobs.unreported else None, on_event)

    def run_command(self, name: str, args: str = "", on_event: Sink | None = None) -> Any:
        """An unknown command, or one that raises, is reported through the host."""
        is_aside = any(each.name == name and each.is_aside(args.strip()) for each in self.commands)
        return self._streamed(lambda: self._command(name, args), on_event, is_aside)

    def _streamed(self, work: Callable[[], object], sink: Sink | None, aside: bool = False) -> Any:
        def operation(sink: Sink) -> object:
            with self._operation(sink, nested=aside):
                for prepare in () if aside else self.before_operation:
                    prepare()
                return work()

        if sink:
            return operation(sink)
        if self.busy and not aside:
            raise BusyError("A turn is running.")
        return iterate(operation)

    @contextmanager
    def _operation(self, sink: Sink | None, nested: bool) -> Iterator[None]:
        if self._closed:
            raise RiftError("This Runtime is closed.")
        if not nested and not self._lock.acquire(blocking=False):
            raise BusyError("A turn is running.")
        if not nested:
            self.cancel_flag = Cancel(self.outer_flag)
        token = self._inside.set(self._inside.get() or not nested)
        self._flags.add(flag := Cancel() if nested else self.cancel_flag)
        outer = CURRENT.set(flag)
        try:
            with self._streams.opened(sink) if sink else nullcontext():
                yield
        finally:
            CURRENT.reset(outer)
            self._flags.discard(flag)
            self._inside.reset(token)
            if not nested:
                self._lock.release()

    def _turn(self, message: Message | None) -> Response:
        if not self._inside.get():
            raise BusyError("A command that may run beside a turn cannot start one.")
        if reason := self._starting:
            self._starting = None
            self.hooks.tell(started := events.SessionStart(self.id, reason))
            self.emit(started)
        return Turn(self, self.cancel_flag).run(message)

    def _command(self, name: str, args: str) -> None:
        def turn(text: str) -> Response:
            return self._turn(Message("user", text))

        command = next((each for each in self.commands if each.name == name), None)
        try:
            if command is None:
                raise RiftError("there is no such command")
            command.run(CommandContext(self, name, args.strip(), current(), turn, self._command))
        except Cancelled:
            self.host.notify(f"/{name} was cancelled.", kind="command_cancelled", source=name)
        except Exception as error:
            said = error if isinstance(error, RiftError | OSError) else repr(error)
            self.host.notify(f"/{name}: {said}", "error", kind="command_failed", source=name)

    def cancel(self) -> None:
        """From any thread. It returns at once, and does nothing when nothing runs."""
        for flag in list(self._flags):
            flag.set()

    @property
    def running_job_count(self) -> int:
        return self.jobs.running

    @property
    def pending_job_exit_count(self) -> int:
        return self.jobs.unreported

    @property
    def pending_jobs(self) -> bool:
        return bool(self.jobs.running or self.jobs.unreported)

    def await_job_exit(self, timeout: float | None = None) -> bool:
        return self.jobs.await_exit(timeout)

    def to_dict(self) -> Json:
        messages = [Message("system", self.system_prompt()), *self.messages]
        return {
            "version": VERSION,
            "id": self.id,
            "messages": [message.to_dict() for message in messages],
            **({"model": self.model} if self._switched else {}),
            "reasoning": self.reasoning,
            "skills": list(self.conversation.skills),
            "state": dict(self.conversation.state),
        }

    def close(self) -> None:
        """Cancel the turn, and end every job and server."""
        was_closed, self._closed = self._closed, True
        self.cancel()
        if not self._inside.get() and self._lock.acquire(timeout=2):
            self._lock.release()
        self.jobs.close()
        if not was_closed and not self.parent:
            self.hooks.tell(events.SessionEnd("close"))

    def __enter__(self) -> "Runtime":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
