"""Ending a host in order when it is told to stop."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager, suppress

STOP_SIGNALS = {signal.SIGINT, signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGTERM)}


@contextmanager
def until_interrupted() -> Iterator[None]:
    """Ctrl+C, SIGTERM and a closed terminal each leave the block quietly, by its cleanups."""
    for each in STOP_SIGNALS - {signal.SIGINT}:
        signal.signal(each, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        yield
