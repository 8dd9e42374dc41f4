"""The Runtime, on threads of its own. It reaches the screen only through a queue."""

import os
import queue
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import islice

from rift.cancel import TICK, Cancel, current
from rift.errors import RiftError
from rift.extensions.common import files
from rift.hosts.launch import Launch
from rift.hosts.tui.picker import Question
from rift.loader import Loader
from rift.messages import Image
from rift.runtime import events
from rift.runtime.conversation import prompts, replay
from rift.runtime.core import Runtime
from rift.runtime.host import Host
from rift.runtime.streams import Sink
from rift.runtime.tools import ToolContext

MOST_PATHS = 50_000
Post = Callable[[object], None]  # Takes an event, a Question, or a function for the screen to call.


class _Screen(Host):
    capabilities = frozenset({"ask", "notify", "progress", "schedule"})

    def __init__(self, post: Post, withdraw: Callable[[Question], None]) -> None:
        self._post, self._withdraw = post, withdraw
        self.scheduled: tuple[float, str] | None = None
        self.is_gone = False

    def ask(
        self,
        question: str,
        options: Sequence[str] | None = None,
        secret: bool = False,
        detail: str = "",
    ) -> str | None:
        self._post(asked := Question(question, options or (), secret, detail))
        while not (self.is_gone or current().is_set()):
            with suppress(queue.Empty):
                return asked.answers.get(timeout=TICK)
        self._post(lambda: self._withdraw(asked))
        return None

    def schedule(self, seconds: float, line: str | None) -> None:
        self.scheduled = (time.monotonic() + seconds, line) if line else None

    def notify(self, message: str, level: str = "info") -> None:
        self._post(events.Notify(message, level))

    @contextmanager
    def progress(self, label: str) -> Iterator[None]:
        self.notify(f"{label}…")
        yield


class Session:
    def __init__(self, launch: Launch, post: Post, withdraw: Callable[[Question], None]) -> None:
        self.launch, self.post, self.host = launch, post, _Screen(post, withdraw)
        self.loader = Loader(os.getcwd(), self.host)
        self.runtime: Runtime | None = None
        self.queued: deque[tuple[str, list[Image]]] = deque()
        self.work: Cancel | None = None
        self.paths: list[str] = []

    def open(self, launch: Launch) -> Runtime:
        """On a worker. The earlier conversation ends only once this one has loaded."""
        runtime = launch.build(self.loader)
        if earlier := self.runtime:
            runtime.gate.mode, runtime.models.chosen_host = (
                earlier.gate.mode,
                earlier.models.chosen_host,
            )
            earlier.close()
        self.runtime, self.host.scheduled = runtime, None
        # A notice has come through the host already.
        runtime.on_event(lambda event: isinstance(event, events.Notify) or self.post(event))
        return runtime

    def past_prompts(self) -> list[str]:
        store = self.loader.store
        saved = (replay(store.read(each["id"])) for each in self.loader.list()[4::-1] if store)
        return [message["content"] for each in saved for message in prompts(each)]

    def index_paths(self) -> None:
        from rift.extensions.common.walk import walk

        if self.runtime:
            context = ToolContext(self.runtime, Cancel())
            found = islice(walk(context, context.cwd), MOST_PATHS)
            self.paths = [files.shown(context, path) for path in found]

    def aside(self, work: Callable[[], object]) -> None:
        def run() -> None:
            try:
                work()
            except Exception as error:
                said = error if isinstance(error, RiftError | OSError) else repr(error)
                self.host.notify(str(said), "error")

        threading.Thread(target=run, daemon=True).start()

    def exclusive(self, work: Callable[[Sink], object]) -> None:
        """`self.work` is set until the screen has drawn all that this posted."""
        self.work = flag = Cancel()

        def sink(_: events.Event) -> None:
            if flag.is_set() and self.runtime:  # Esc may have come before the turn began.
                self.runtime.cancel()

        def run() -> None:
            try:
                work(sink)
            finally:
                self.post(lambda: setattr(self, "work", None))

        self.aside(run)

    def cancel(self) -> None:
        if self.work:
            self.work.set()
        if self.runtime:
            self.runtime.cancel()

    def close(self) -> None:
        self.host.is_gone = True
        self.cancel()
        if self.runtime:
            self.runtime.close()
