"""`sift filter`: compact standard input if it ends soon enough, and otherwise let it through."""

import os
import signal
from collections.abc import Callable
from queue import Empty, Queue
from threading import Thread

from sift.errors import SiftError
from sift.runner.hold import READ_SIZE, WINDOW, Hold, Outlet

_POLL = 0.1  # How soon a signal is noticed.


def filter_input(compact: Callable[[bytes], bytes], *, capture: bool) -> int:
    """Compact standard input. The status is 0, or minus the signal that ended it."""
    outlet = Outlet()
    hold = Hold(outlet, None if capture else WINDOW)
    caught: list[int] = []
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        if (number := getattr(signal, name, 0)) and signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, lambda number, _: caught.append(number))
    # A thread, because Windows cannot wait on a pipe with a timeout.
    chunks: Queue[bytes | OSError] = Queue(maxsize=4)
    Thread(target=_read, args=(chunks,), daemon=True).start()
    while not caught and not outlet.failed:
        hold.expire()
        try:
            chunk = chunks.get(timeout=min(hold.timeout() or _POLL, _POLL))
        except Empty:
            continue
        if isinstance(chunk, OSError):
            hold.replay()
            raise SiftError(f"cannot read the input: {chunk.strerror}")
        if not chunk:
            break
        hold.add(1, chunk)
    outlet.write(1, hold.held(1) if caught else compact(hold.held(1)))
    if fault := outlet.fault():
        raise SiftError(fault)
    return -caught[0] if caught else 0


def _read(chunks: Queue[bytes | OSError]) -> None:
    try:
        while data := os.read(0, READ_SIZE):
            chunks.put(data)
        chunks.put(b"")
    except OSError as error:
        chunks.put(error)
