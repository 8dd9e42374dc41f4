"""Errors whose message is written for the user."""


class SiftError(Exception):
    """Shown as one line, without a traceback."""


class RestoreError(SiftError, ValueError):
    """A frame is malformed, or would expand past its limit."""
