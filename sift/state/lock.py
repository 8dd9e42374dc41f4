"""A lock between sift processes. It ends with its holder, and nobody waits long for it."""

import os
import sys
import time

from sift import state


class Lock:
    """A lock between processes.

    Raises TimeoutError when it is still busy after `patience` seconds.
    """

    def __init__(self, path: str, patience: float) -> None:
        self._path = path
        self._patience = patience

    def __enter__(self) -> None:
        self._fd = state.open_private(self._path, os.O_RDWR)
        deadline = time.monotonic() + self._patience
        while not _try_lock(self._fd):
            if time.monotonic() >= deadline:
                os.close(self._fd)
                raise TimeoutError(f"{self._path} is locked")
            time.sleep(0.005)

    def __exit__(self, *_: object) -> None:
        if sys.platform == "win32":  # Closing alone releases the lock only eventually.
            import msvcrt

            msvcrt.locking(self._fd, msvcrt.LK_UNLCK, 1)
        os.close(self._fd)


def _try_lock(fd: int) -> bool:
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(fd, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(fd, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError:
        return False
    return True
