"""Child processes that end with their whole tree, and that do not outlive rift."""

import os
import signal
import subprocess
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

Process = subprocess.Popen[bytes]
# Each line lists the live groups. The pipe closes when rift ends, even by SIGKILL.
_REAPER = 'while read -r line; do all=$line; done; for each in $all; do kill -9 "-$each"; done'


class _Groups:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._groups: set[int] = set()
        self._reaper: Process | None = None

    def watch(self, group: int, wanted: bool) -> None:
        if sys.platform == "win32":
            return
        with self._lock, suppress(OSError):
            (self._groups.add if wanted else self._groups.discard)(group)
            if self._reaper is None or self._reaper.poll() is not None:
                self._reaper = subprocess.Popen(
                    ["/bin/sh", "-c", _REAPER],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.DEVNULL,
                    cwd="/",
                    bufsize=0,
                    start_new_session=True,
                )
            assert self._reaper.stdin
            self._reaper.stdin.write(f"{' '.join(map(str, self._groups))}\n".encode())


_GROUPS = _Groups()
watch = _GROUPS.watch


def start(argv: Sequence[str], **options: Any) -> Process:
    """In a session of its own, so that it cannot read or draw on the user's terminal."""
    pipes: dict[str, Any] = {
        "stdin": subprocess.DEVNULL,
        "stdout": subprocess.PIPE,
        "stderr": subprocess.STDOUT,
    }
    process = subprocess.Popen(argv, start_new_session=True, **pipes | options)
    watch(process.pid, True)
    return process


def has_survivors(process: Process) -> bool:
    if sys.platform == "win32":
        return False
    try:
        os.killpg(process.pid, 0)
    except OSError:
        return False
    return True


def kill(process: Process) -> None:
    """Its group, and descendants that have made groups of their own."""
    import psutil

    family = []
    if process.poll() is None:
        with suppress(psutil.Error):
            family = psutil.Process(process.pid).children(recursive=True)
    kill_group(process.pid)
    for member in family:
        with suppress(psutil.Error):
            member.kill()
    process.kill()
    process.wait()


def kill_group(group: int) -> None:
    if sys.platform != "win32":
        with suppress(OSError):
            os.killpg(group, signal.SIGKILL)
    watch(group, False)
