"""How events reach whoever started an operation: through a callback, or an iterator."""

import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar, copy_context

from greenlet import getcurrent, greenlet

from rift.runtime.events import Event

Sink = Callable[[Event], object]


class ConsumerFailed(BaseException):
    """A callback's exception, on its way past code that would take it for a tool's."""


class Streams:
    def __init__(self) -> None:
        self.listeners: list[Sink] = []
        self._sink: ContextVar[Sink | None] = ContextVar("sink", default=None)
        self._waiting: deque[Event] = deque(maxlen=1000)  # From when no stream was open.
        self._lock = threading.Lock()

    def emit(self, event: Event) -> None:
        for listener in self.listeners:
            listener(event)
        if sink := self._sink.get():
            for each in (*self._take(), event):
                sink(each)
        else:
            self._waiting.append(event)

    def _take(self) -> list[Event]:
        with self._lock:
            return [self._waiting.popleft() for _ in range(len(self._waiting))]

    @contextmanager
    def opened(self, consumer: Sink | None) -> Iterator[None]:
        """Send events to `consumer` until it raises. The turn can then still be closed."""

        def sink(event: Event) -> None:
            nonlocal consumer
            try:
                if consumer:
                    consumer(event)
            except BaseException as error:
                consumer = None
                raise ConsumerFailed from error

        token = self._sink.set(sink)
        try:
            yield
        except ConsumerFailed as failed:
            raise failed.__cause__ or failed from None
        finally:
            self._sink.reset(token)


def iterate(operation: Callable[[Sink], object]) -> Iterator[Event]:
    """The operation runs on the caller's thread, pausing at each event. Closing this ends it."""

    def hand_over(event: Event) -> None:
        assert worker.parent
        worker.parent.switch(event)

    def run() -> None:
        operation(hand_over)

    worker = greenlet(run)
    worker.gr_context = copy_context()
    try:
        while True:
            worker.parent = getcurrent()
            event = worker.switch()
            if worker.dead:
                return
            yield event
    finally:
        if worker:
            worker.throw()
