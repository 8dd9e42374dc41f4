"""Where a log line's header ends: its time, level, process and logger. The rest is its message."""

import re

# In a line's shape, NUL stands for each value.
_FIELDS_AFTER_TIME = re.compile(
    r"""\S*+\ ++
    (?:[\0+-]++[\]:]?\ ++){0,3}                  # A zone, a process, a thread
    (?:[\w.\0-]++\ (?=[\w.\0/-]++(?:\[\0\])?:\ ))?  # A host, before its program
    (?:(?:
        (?:[A-Z]{3,8}|level=\w++)                # A level
      | \[[^][]{0,60}\] | <\w++>
      | [-|*\#.:]++
      | \w++(?:[.@]\w++)++ | \w++(?=\ -\ )       # A logger, or a user at a database
    )\ ++){0,6}
    (?:(?:[A-Z]{3,8}|[\w.\0/-]++(?:\[\0\])?|\[[^][]{0,60}\]):\ ++)?""",
    re.VERBOSE,
)
_LATEST_TIME = 40  # Characters of a shape before its time of day.


def end(shape: str, time_index: int) -> int | None:
    """Where the message starts in a shape, whose value at `time_index` is a time of day."""
    start = len("\0".join(shape.split("\0", time_index + 1)[: time_index + 1]))
    fields = _FIELDS_AFTER_TIME.match(shape, start) if start <= _LATEST_TIME else None
    return fields.end() if fields and fields.end() < len(shape) else None
