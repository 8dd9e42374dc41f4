"""The tool call that a result answers, as far as memory needs to know it."""

import re

from sift.memory import lines

_LONGEST_NAME = 60
_LEADING_CD = re.compile(r"\A(?:cd [^;&\n]+(?:&&|;|\n)\s*)+(?=\S)")


class Call:
    def __init__(self, result_id: object, name: str, is_read: bool = False) -> None:
        self.id = id_key(result_id)
        self.is_read = is_read  # By the host's own read tool; then `name` is the file's path.
        self.is_tool_name = False  # Whether `name` tells only the tool, and not what it was asked.
        self.subject = hash((is_read, name))  # Equal for calls that ask for the same thing.
        self.name = _shortened(name, is_read)
        self.prints_files = is_read  # Whether any of the output may be a file's text,
        self.only_files = is_read  # and whether all of it is.
        self.is_search = False
        self.has_succeeded = False  # Then a word such as "error" tells of no failure.

    @property
    def numbering(self) -> re.Pattern[str]:
        if self.is_read:
            return lines.TAB_OR_COLON
        return lines.HIT_OR_CONTEXT if self.is_search else lines.TAB


def id_key(result_id: object) -> int:
    """A hash that keeps `1`, `"1"` and `true` apart."""
    return hash(repr(result_id))


def _shortened(name: str, is_path: bool) -> str:
    """Enough of a path or a shell line for a reader to know the call again."""
    if is_path:
        return "/".join(name.replace("\\", "/").split("/")[-3:])[-_LONGEST_NAME:]
    name = " ".join(_LEADING_CD.sub("", name[:4096]).split())
    return name if len(name) <= _LONGEST_NAME else f"{name[:_LONGEST_NAME].rstrip()}…"
