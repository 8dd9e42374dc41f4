"""One call, later, unless it is called off first."""

import threading
from collections.abc import Callable


class Alarm:
    """The call is made with the lock held, so it never comes after `clear` has returned."""

    def __init__(self, lock: threading.Condition) -> None:
        self._lock = lock
        self._timer: threading.Timer | None = None

    @property
    def is_set(self) -> bool:
        return self._timer is not None

    def set(self, seconds: float, call: Callable[[], object]) -> None:
        """Make the call after so many seconds, in place of any that was set before."""

        def ring() -> None:
            with self._lock:
                if self._timer is threading.current_thread():
                    self._timer = None
                    call()

        with self._lock:
            self.clear()
            self._timer = threading.Timer(seconds, ring)
            self._timer.daemon = True
            self._timer.start()

    def clear(self) -> None:
        with self._lock:
            if self._timer:
                self._timer.cancel()
            self._timer = None
