"""`rift --serve`: one JSON object a line, in both directions. docs/serve.md is the contract."""

import json
import os
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import rift
from rift.cancel import Cancel
from rift.errors import RiftError
from rift.hosts.headless import why_stopped
from rift.hosts.launch import Launch, Tally
from rift.hosts.serve.questions import Questions
from rift.hosts.serve.translate import translated
from rift.loader import Loader, trust
from rift.messages import Json
from rift.runtime import events
from rift.runtime.conversation import prompts, replay
from rift.runtime.jobs import JobCompletion

PROTOCOL = 1
MAX_LINE = 64 << 20
COMMANDS = [
    *("hello", "prompt", "answer", "edit_decision", "cancel", "undo"),
    *("list_sessions", "list_models", "set_model", "set_approval"),
]


class Server:
    def __init__(self, launch: Launch) -> None:
        # Whatever else writes to stdout, such as an extension's print, goes to stderr.
        self._out = os.fdopen(os.dup(1), "wb")
        os.dup2(2, 1)
        self._writing, self._state = threading.Lock(), threading.RLock()
        self._early: list[Json] | None = []  # `ready` must be first.
        self._work: Cancel | None = None  # Set while a turn or a command has the Runtime.
        self._end: events.TurnEnd | None = None
        self._needs_reload = False
        self._asked: set[tuple[str, bytes]] = set()
        self._host = Questions(self._send)
        self._loader = Loader(os.getcwd(), self._host)
        self._loader.disk.trust.deferred = True
        self._runtime = launch.build(self._loader)
        self._tally = Tally(self._runtime)

    def _send(self, event: str, /, **fields: object) -> None:
        with self._writing, suppress(OSError):
            if self._early is not None:
                self._early.append({"event": event, **fields})
            else:
                self._out.write(json.dumps({"event": event, **fields}).encode() + b"\n")
                self._out.flush()

    def run(self) -> int:
        for name in ("SIGTERM", "SIGHUP"):
            signal.signal(getattr(signal, name, signal.SIGTERM), signal.default_int_handler)
        with self._runtime, suppress(KeyboardInterrupt):
            try:
                self._greet()
                while line := sys.stdin.buffer.readline(MAX_LINE):
                    if line.strip():
                        self._obey(line)
            finally:
                self._host.is_gone = True
                self._cancel({})
        return 0

    def _greet(self) -> None:
        runtime = self._runtime
        try:
            runtime.models.describe(Cancel())
        except RiftError as error:
            self._send("warning", text=str(error))
        early, self._early = self._early or [], None
        self._send(
            "ready",
            model=runtime.model,
            session=self._loader.path(runtime.id),
            cwd=runtime.cwd,
            version=rift.__version__,
            protocol_version=PROTOCOL,
            num_ctx=runtime.models.window,
            skills=[
                {"name": s.name, "description": s.description} for s in runtime.skills.values()
            ],
            commands=COMMANDS,
            approve=runtime.gate.approves(runtime),
        )
        self._context()
        said = (
            m
            for m in runtime.messages
            if m.is_prompt or (m.role == "assistant" and not m.tool_calls)
        )
        if runtime.messages:
            self._send("history", messages=[{"role": m.role, "text": m.content} for m in said])
        for each in early:
            self._send(each.pop("event"), **each)
        runtime.on_event(self._heard)
        runtime.on_job_exit(self._job_ended)
        self._ask_trust()

    def _ask_trust(self) -> None:
        def decide(what: str, content: bytes, command: Json) -> None:
            if command.get("text") in trust.CHOICES:
                self._loader.disk.trust.decide(what, content, command["text"] == "trust")
                self._needs_reload = True

        for what, content in list(self._loader.disk.trust.pending.items()):
            if (what, content) not in self._asked:
                self._asked.add((what, content))
                fields = {"question": trust.QUESTION.format(what), "choices": ["trust", "skip"]}
                lines = content.decode(errors="replace").split("\n")
                self._host.post("ask", partial(decide, what, content), detail=lines, **fields)

    def _context(self) -> None:
        self._send("context", used=self._runtime.context.used(), limit=self._runtime.models.window)

    def _heard(self, event: events.Event) -> None:
        self._tally(event)
        if isinstance(event, events.TurnEnd):
            self._end = event
        for name, fields in translated(event):
            self._send(name, **fields)

    def _job_ended(self, job: JobCompletion) -> None:
        ended = {"ok": job.exit_status == 0, "preview": job.tail[-400:]}
        self._send("task_finished", id=job.job_id, label=job.command, **ended)
        self._follow_up()

    def _follow_up(self) -> None:
        with self._state:
            if self._runtime.pending_job_exit_count and not self._work and not self._host.is_gone:
                self._exclusive(self._runtime.follow_up)

    def _obey(self, line: bytes) -> None:
        try:
            command = json.loads(line)
            if not isinstance(command, dict) or command.get("cmd") not in COMMANDS:
                raise RiftError(f"cmd must be one of {', '.join(COMMANDS)}")
            getattr(self, f"_{command['cmd']}")(command)
        except (ValueError, RecursionError, RiftError, OSError) as error:
            self._send("warning", text=f"Ignored a line: {error}")

    def _aside(self, work: Callable[[], object]) -> None:
        threading.Thread(target=work, daemon=True).start()

    def _exclusive(self, work: Callable[[Callable[[events.Event], None]], Any]) -> None:
        def run(flag: Cancel) -> None:
            # A cancel may arrive before the turn has begun, so each event looks for one.
            self._end, after = None, None
            try:
                if self._needs_reload:
                    self._needs_reload = False
                    self._loader.reload(self._runtime, force=True)
                after = work(lambda _: self._runtime.cancel() if flag.is_set() else None)
            except Exception as error:
                self._send("warning", text=f"error: {error}")
            with self._state:  # A client may answer `done` with its next prompt at once.
                self._work = None
                self._finish(after)
            self._follow_up()
            self._ask_trust()

        with self._state:
            if self._work:
                raise RiftError("a turn is running")
            self._work = flag = Cancel()
        self._aside(lambda: run(flag))

    def _finish(self, after: object) -> None:
        if end := self._end:
            if (reason := why_stopped(end)) and end.stop_reason != "cancelled":
                self._send("warning", text=f"error: {reason}")
            self._send("done", stats=self._tally.stats(end), stop_reason=end.stop_reason)
        if callable(after):
            after()
        if end or callable(after):
            self._context()

    def _hello(self, command: Json) -> None:
        reviews = command.get("edit_review") is True
        self._host.capabilities = frozenset({"ask", "notify", *["review"] * reviews})
        approve = self._runtime.gate.approves(self._runtime)
        self._send("capabilities", protocol_version=PROTOCOL, edit_review=reviews, approve=approve)

    def _prompt(self, command: Json) -> None:
        text = _text(command, "text")
        name, args, *_ = *text.split(maxsplit=1), "", ""
        if name.startswith("/skill:"):
            self._exclusive(lambda sink: self._runtime.run_command(name[1:], args, sink))
        elif name:
            self._exclusive(lambda sink: self._runtime.prompt(text, sink))

    def _answer(self, command: Json) -> None:
        self._host.answered("ask", command)

    def _edit_decision(self, command: Json) -> None:
        self._host.answered("edit_review", command)

    def _cancel(self, _: Json) -> None:
        if work := self._work:
            work.set()
            self._runtime.cancel()

    def _undo(self, _: Json) -> None:
        self._exclusive(lambda sink: self._runtime.run_command("undo", "", sink))

    def _list_sessions(self, _: Json) -> None:
        items, store = [], self._loader.store
        for header in self._loader.list(all=True)[:200]:
            assert store
            saved = replay(store.read(header["id"]))
            turns = len(prompts(saved))
            item = {key: header.get(key, "") for key in ("title", "cwd", "model")}
            item |= {"path": self._loader.path(header["id"]), "saved_at": int(header["updated"])}
            items.append(item | {"turns": turns, "model": saved.get("model") or item["model"]})
        self._send("sessions", items=items)

    def _list_models(self, _: Json) -> None:
        models = self._runtime.models
        self._aside(
            lambda: self._send("models", models=models.available(Cancel()), current=models.name)
        )

    def _set_model(self, command: Json) -> None:
        name, models = _text(command, "model"), self._runtime.models

        def switch(_: object) -> Callable[[], None]:
            before, info = models.window, models.describe(self._work or Cancel(), name)
            self._runtime.model = name
            notes = [f"The window is now {models.window} tokens."] * (models.window != before)
            notes += ["It has no tool support, so calls go as text."] * (not info.tools)
            fields = {"model": name, "num_ctx": models.window, "note": " ".join(notes)}
            return lambda: self._send("model_changed", **fields)

        self._exclusive(switch)

    def _set_approval(self, command: Json) -> None:
        if not isinstance(command.get("approve"), bool):
            raise RiftError("approve must be true or false")
        self._runtime.gate.mode = command["approve"]
        self._send("approval_changed", approve=command["approve"])


def _text(command: Json, key: str) -> str:
    if not isinstance(found := command.get(key), str):
        raise RiftError(f"{key} must be a string")
    return found
