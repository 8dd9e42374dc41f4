"""Views: the part of a file or of a command's output that the user asked for, and a label."""

from sift.errors import SiftError

MAX_BYTES = 16 << 20


class ViewError(SiftError):
    pass
