"""The Session: it runs one piece of work at a time, and tells its subscribers what happens."""

import os
import threading
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, Literal

from rift.cancel import CURRENT, Cancel
from rift.errors import BusyError, Cancelled, ConfigurationError, RiftError
from rift.loader import Loader, Options
from rift.messages import Image, Message
from rift.runtime import events
from rift.runtime.core import Runtime
from rift.runtime.extension import Command, Extension
from rift.runtime.jobs import JobCompletion
from rift.runtime.requests import Answer, Option
from rift.runtime.streams import Sink
from rift.session import completion, lines, switching, updates
from rift.session.audience import Audience
from rift.session.desk import Desk
from rift.session.history import History
from rift.session.updates import Snapshot, Status, Work

Action = Callable[[Runtime, Cancel], object]


@dataclass
class _Task:
    """Work, with what the Session alone needs to know of it."""

    work: Work
    action: Action | None = None
    cancel_flag: Cancel = field(default_factory=Cancel)
    end: events.TurnEnd | None = None
    has_failed: bool = False

    def watch(self, event: events.Event) -> None:
        match event:
            case events.TurnEnd():
                self.end = event
            case events.Notify(kind="command_failed" | "command_cancelled"):
                self.has_failed = True

    def finished(self) -> updates.Finished:
        has_completed = self.end is None or self.end.stop_reason == "completed"
        return updates.Finished(self.work, has_completed and not self.has_failed, self.end)


class Session:
    """Every method may be called from any thread. docs/embedding.md describes each."""

    def __init__(
        self,
        options: Options | None = None,
        cwd: str | Path = ".",
        *,
        can_ask: bool = True,
        defer_trust: bool = False,
        extensions: Iterable[Extension] = (),
        on_runtime: Callable[[Runtime], object] | None = None,
        **loader_options: Any,
    ) -> None:
        self.options = options or Options()
        self.follows_up = True  # Whether a task that ends between turns starts a turn.
        self._audience = Audience()
        self._lock = self._audience.lock
        self._desk = Desk(self._audience, can_ask, self._notice, self._schedule)
        self.loader = Loader(os.fspath(cwd), self._desk, **loader_options)
        self.loader.disk.trust.deferred = defer_trust
        self.loader.extensions += [switching.commands(self.loader, self._switch), *extensions]
        self._on_runtime = on_runtime
        self._runtime: Runtime | None = None
        self._running: _Task | None = None
        self._asides: list[_Task] = []
        self._waiting: list[_Task] = []
        self._announced: tuple[Work, ...] = ()  # The queue, as subscribers know it.
        self._timer: threading.Timer | None = None
        self._held_notices: list[events.Notify] | None = None  # While a conversation loads.
        self._trust_asked: set[tuple[str, bytes]] = set()
        self._needs_reload = False
        self._is_opening = False
        self._is_closed = False
        self._used = 0
        self._saved = 0
        self._paths = completion.Paths()

    # Reading

    @property
    def runtime(self) -> Runtime:
        if not self._runtime:
            raise RiftError("No conversation is open.")
        return self._runtime

    @property
    def is_open(self) -> bool:
        return self._runtime is not None

    @property
    def busy(self) -> bool:
        return bool(self._running or self._waiting)

    def status(self) -> Status:
        runtime = self.runtime
        return Status(
            id=runtime.id,
            cwd=runtime.cwd,
            model=runtime.model,
            reasoning=runtime.reasoning,
            used=self._used,
            window=runtime.models.window,
            saved=self._saved,
            approves=runtime.gate.approves(runtime),
            read_only=runtime.gate.read_only,
            jobs=runtime.jobs.running,
            looping=self._timer is not None,
        )

    def snapshot(self) -> Snapshot:
        return self._snapshot("asked")

    def _snapshot(self, reason: Literal["opened", "changed", "asked"]) -> Snapshot:
        with self._lock:
            return Snapshot(
                reason,
                self.status(),
                self._audience.history.replay(),
                plan=list(self.runtime.conversation.state.get("plan") or []),
                work=self._running.work if self._running else None,
                waiting=self._announced,
                requests=self._desk.requests,
            )

    def subscribe(self, listener: Sink) -> Callable[[], None]:
        """Hear every event, starting with a Snapshot. The result ends the subscription."""

        def unsubscribe() -> None:
            with self._lock:
                if listener in self._audience.listeners:
                    self._audience.listeners.remove(listener)

        with self._lock:
            self._audience.listeners.append(listener)
            if self._runtime:
                self._audience.deliver(self.snapshot(), [listener])
            else:
                for request in self._desk.requests:
                    self._audience.deliver(updates.RequestOpened(request), [listener])
        return unsubscribe

    def complete(self, word: str) -> list[completion.Completion]:
        """What could replace a word that starts with `/` or `@`, best first."""
        if self._runtime and word.startswith("/"):
            known = {each.name: each.description for each in self._runtime.commands}
            return completion.commands(word, known.items())
        if self._runtime and word.startswith("@"):
            return self._paths.complete(self._runtime, word[1:])
        return []

    def wait(self, timeout: float | None = None) -> bool:
        """Block until nothing runs or waits. False if the time ran out."""
        with self._lock:
            return self._lock.wait_for(lambda: not (self.busy or self._asides), timeout)

    # Conversations

    def open(self, id: str | None = None, *, latest: bool = False) -> None:
        """Go to a new conversation, a saved one, or this folder's latest. It blocks to load."""
        with self._lock:
            if self._running or self._is_opening:
                raise BusyError("A turn is running.")
            self._is_opening = True
        try:
            self._switch(id, latest)
        finally:
            with self._lock:
                self._is_opening = False
                self._ask_trust()
                self._advance()

    def _switch(self, id: str | None, latest: bool = False) -> None:
        """The earlier conversation ends only once this one has loaded."""
        earlier = self._runtime
        self._held_notices = []
        try:
            runtime = self._load(id, latest)
            if earlier:
                _hand_over(earlier, runtime)
            self._adopt(runtime)
        finally:
            with self._lock:
                held, self._held_notices = self._held_notices, None
                for notice in held:
                    self._notice(notice)

    def _load(self, id: str | None, latest: bool) -> Runtime:
        options = self.options
        if id:
            if runtime := self.loader.resume(id, options):
                return runtime
            raise ConfigurationError(f"{id} is no saved conversation. See `rift sessions`.")
        if latest:
            if runtime := self.loader.continue_(options):
                return runtime
            said = "There was no conversation here to continue, so this is a new one."
            self._notice(events.Notify(said))
        return self.loader.build(options, like=self._runtime)

    def _adopt(self, runtime: Runtime) -> None:
        if self._on_runtime:
            self._on_runtime(runtime)
        runtime.on_event(partial(self._heard, runtime))
        runtime.on_job_exit(self._job_ended)
        runtime.steering = self._take_steering
        with self._lock:
            self._runtime = runtime
            self._saved = 0
            self._schedule(0, None)
            self._redraw("opened")
        if self._is_closed:
            runtime.close()

    def _redraw(self, reason: Literal["opened", "changed"]) -> None:
        self._used = self.runtime.context.used()
        self._audience.history = History(self.runtime.messages)
        self._audience.publish(self._snapshot(reason))

    def close(self) -> None:
        """Cancel everything, and end the conversation's jobs and servers."""
        with self._lock:
            self._is_closed = True
            self._schedule(0, None)
            self._desk.close()
        self.cancel()
        if self._runtime:
            self._runtime.close()

    def __enter__(self) -> "Session":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    # Commands in

    def submit(
        self,
        text: str,
        *,
        images: Sequence[Image] = (),
        attached: str = "",
        steer: bool = False,
        literal: bool = False,
    ) -> Work:
        """Run a prompt, `/command` or `!line`, now or when its turn comes. It returns at once."""
        if not text.strip() and not images:
            raise RiftError("The prompt is empty.")
        if not literal and (call := lines.command_in(text)):
            command = self._command_named(call.name)
            work = Work("command", text, aside=bool(command and command.is_aside(call.args)))
        elif not literal and lines.shell_in(text):
            work = Work("shell", text)
        else:
            work = Work("prompt", text, tuple(images), attached, steer)
        return self._enqueue(_Task(work))

    def perform(self, action: Action) -> Work:
        """Run a host's own function on the Runtime, when no turn is running."""
        return self._enqueue(_Task(Work("action"), action))

    def take_back(self, id: int | None = None) -> Work | None:
        """Remove waiting work, by default the newest. None if it has already begun."""
        with self._lock:
            found = [task for task in self._waiting if id in (None, task.work.id)]
            if not found:
                return None
            self._waiting.remove(found[-1])
            self._announce_queue()
            return found[-1].work

    def cancel(self) -> list[Work]:
        """Stop what runs, or else a scheduled loop. It drops what was waiting, and gives that."""
        with self._lock:
            dropped = [task.work for task in self._waiting]
            self._waiting.clear()
            stops_loop = self._timer is not None and not self._running
            for task in filter(None, [self._running, *self._asides]):
                task.cancel_flag.set()
            if self._runtime:
                self._runtime.cancel()
            self._desk.dismiss_blocking()
            self._announce_queue()
        if stops_loop:
            self.submit("/loop stop")
        return dropped

    def answer(
        self,
        request_id: int,
        option: Option | int | str | None = None,
        *,
        text: str = "",
        content: str | None = None,
    ) -> bool:
        """Answer with an option, its index or its kind. False if the request is not open."""
        return self._desk.answer(request_id, option, text, content)

    # The queue

    def _enqueue(self, task: _Task) -> Work:
        with self._lock:
            if self._is_closed:
                raise RiftError("This Session is closed.")
            if task.work.aside:
                self._asides.append(task)
                self._start(task)
            else:
                self._waiting.append(task)
                self._advance()
        return task.work

    def _advance(self) -> None:
        """Start what is next, if nothing is running."""
        if self._runtime and not (self._running or self._is_opening or self._is_closed):
            if self._waiting:
                # Steering that the turn ended too soon to take is still the more urgent.
                steering = [task for task in self._waiting if task.work.steer]
                self._running = (steering or self._waiting)[0]
                self._waiting.remove(self._running)
            elif self.follows_up and self._runtime.jobs.unreported:
                self._running = _Task(Work("follow_up"))
            if self._running:
                self._start(self._running)
        self._announce_queue()

    def _announce_queue(self) -> None:
        waiting = tuple(task.work for task in self._waiting)
        if waiting != self._announced:
            self._announced = waiting
            self._audience.publish(updates.QueueChanged(waiting))
        self._lock.notify_all()

    def _take_steering(self) -> list[Message]:
        with self._lock:
            taken = [task.work for task in self._waiting if task.work.steer]
            self._waiting = [task for task in self._waiting if not task.work.steer]
            self._announce_queue()
        return [Message("user", work.text, work.images, work.attached) for work in taken]

    def _schedule(self, seconds: float, line: str | None) -> None:
        def due() -> None:
            with self._lock:
                if line and self._timer is threading.current_thread():
                    self._timer = None
                    self.submit(line)

        with self._lock:
            if self._timer:
                self._timer.cancel()
            self._timer = None
            if line and not self._is_closed:
                self._timer = threading.Timer(seconds, due)
                self._timer.daemon = True
                self._timer.start()

    # Running

    def _start(self, task: _Task) -> None:
        self._audience.publish(updates.Started(task.work))
        threading.Thread(target=self._run, args=(task, self.runtime), daemon=True).start()

    def _run(self, task: _Task, runtime: Runtime) -> None:
        CURRENT.set(task.cancel_flag)
        try:
            if not task.work.aside:
                runtime.operations.outer_flag = task.cancel_flag
                self._reload_if_trusted(runtime)
            self._do(task, runtime)
        except Exception as error:
            task.has_failed = True
            if not isinstance(error, Cancelled) and not self._is_closed:
                said = str(error) if isinstance(error, RiftError | OSError) else repr(error)
                self._notice(events.Notify(said, "error", "command_failed"))
        finally:
            self._finish(task)

    def _do(self, task: _Task, runtime: Runtime) -> None:
        work = task.work
        if task.action:
            task.action(runtime, task.cancel_flag)
        elif work.kind == "follow_up":
            runtime.follow_up(task.watch)
        elif work.kind == "prompt":
            runtime.prompt(work.text, task.watch, images=work.images, attached=work.attached)
        elif call := lines.command_in(work.text) or lines.shell_in(work.text):
            command = self._command_named(call.name)
            runtime.run_command(command.name if command else call.name, call.args, task.watch)

    def _command_named(self, name: str) -> Command | None:
        """In any letter case, though an exact match wins."""
        commands = self._runtime.commands if self._runtime else []
        alike = [each for each in commands if each.name.lower() == name.lower()]
        return next((each for each in alike if each.name == name), alike[0] if alike else None)

    def _finish(self, task: _Task) -> None:
        with self._lock:
            if task.work.aside:
                self._asides.remove(task)
            else:
                self._running = None
            self._audience.publish(task.finished())
            self._ask_trust()
            self._advance()

    # Events out

    def _heard(self, source: Runtime, event: events.Event) -> None:
        if source is not self._runtime or isinstance(event, events.Notify):
            return  # A notice has come through the desk already.
        with self._lock:
            if isinstance(event, events.ContextUsed):
                self._used = event.used
            elif isinstance(event, events.TokensSaved):
                self._saved = event.total
            self._audience.publish(event)
            if isinstance(event, events.ConversationChanged):
                self._redraw("changed")

    def _notice(self, notice: events.Notify) -> None:
        """One from loading waits for the Snapshot, which would wipe it from the screen."""
        with self._lock:
            if self._held_notices is None:
                self._audience.publish(notice)
            else:
                self._held_notices.append(notice)

    def _job_ended(self, job: JobCompletion) -> None:
        with self._lock:
            self._audience.publish(updates.JobFinished(job))
            self._advance()

    # Trust, when it is asked for without blocking

    def _ask_trust(self) -> None:
        trust = self.loader.disk.trust

        def decide(what: str, content: bytes, answer: Answer | None) -> None:
            if answer and answer.option:
                trust.decide(what, content, answer.allows)
                self._needs_reload = True

        if not trust.deferred or self._is_closed or not self._runtime:
            return
        for what, content in list(trust.pending.items()):
            if (what, content) not in self._trust_asked:
                self._trust_asked.add((what, content))
                self._desk.post(trust.request(what, content), partial(decide, what, content))

    def _reload_if_trusted(self, runtime: Runtime) -> None:
        if self._needs_reload:
            self._needs_reload = False
            self.loader.reload(runtime, force=True)


def _hand_over(earlier: Runtime, runtime: Runtime) -> None:
    """End a conversation, and carry the user's switches on to the next."""
    runtime.gate.mode = earlier.gate.mode
    runtime.gate.read_only = earlier.gate.read_only
    runtime.models.chosen_host = earlier.models.chosen_host
    if count := earlier.jobs.running:
        said = f"Background tasks that ended with that conversation: {count}."
        runtime.host.notify(said, "warning")
    earlier.close()
