"""Who may connect. Whoever reaches the socket can run commands as the user."""

import hmac
import re
import secrets
import time

_LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d{1,5})?", re.IGNORECASE)
_CODE_SECONDS = 120


def is_loopback(hosts: list[str]) -> bool:
    """Whether a request has one `Host`, of this machine. `ssh -L` may have changed the port."""
    return len(hosts) == 1 and bool(_LOOPBACK.fullmatch(hosts[0]))


class Keys:
    def __init__(self) -> None:
        self.token = secrets.token_urlsafe(32)
        self._codes: dict[str, float] = {}  # Each with the time at which it expires.

    def new_code(self) -> str:
        """A key that works once, for a browser's command line, which other users can read."""
        code = secrets.token_urlsafe(32)
        self._codes[code] = time.monotonic() + _CODE_SECONDS
        return code

    def admit(self, key: str) -> bool:
        for code in list(self._codes):
            if _is_same(key, code):
                return self._codes.pop(code) > time.monotonic()
        return _is_same(key, self.token)


def _is_same(given: str, secret: str) -> bool:
    return given.isascii() and hmac.compare_digest(given, secret)
