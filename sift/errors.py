"""Errors whose message is written for the user."""


class SiftError(Exception):
    """Shown as one line, without a traceback."""

    status = 1


class LaunchError(SiftError):
    """A command cannot be started. The status is a shell's: 127 if it is missing, else 126."""

    def __init__(self, name: str, cause: str | None = None) -> None:
        super().__init__(f"{name}: {cause or 'command not found'}")
        self.status = 126 if cause else 127


class RestoreError(SiftError, ValueError):
    """A frame is malformed, or would expand past its limit."""
