"""From a host's tool result to the text that should take its place."""

import functools
import os
import stat

from sift import pipeline
from sift.origins import origin_of
from sift.state import config

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from sift.memory import Memory

    Json = dict[str, Any]

MAX_SAVED = 8 << 20


def given(fields: "Json") -> "Json":
    """The fields that have a value."""
    return {name: value for name, value in fields.items() if value is not None}


def shorter(
    text: str, fields: "Json", *, host_text: str | None = None, room: int | None = None
) -> str | None:
    """None if the host's own result should stand. `fields` and `host_text` are as in `json-v2`."""
    origin = origin_of(given(fields), _memory() if "conversation" in fields else None)
    origin.room = room
    shown = pipeline.handle(text, origin, config.load_or_off(), host_text).streams[0].decode()
    return None if shown in (text, host_text) else shown


@functools.cache
def _memory() -> "Memory":
    from sift.memory import Memory

    return Memory()


def count(text: str, fields: "Json") -> None:
    """Record a result that stays as it is, so that `sift gain` knows the whole."""
    shorter(text, fields | {"untouched": True})


def text_of(content: "str | list[Json]") -> str:
    if isinstance(content, str):
        return content
    return "".join(block.get("text", "") for block in content)


def shorter_blocks(blocks: "list[Json]", fields: "Json") -> "list[Json] | None":
    """An MCP tool's content. Blocks that are not text stay as they are."""
    found = [
        {**block, "text": shorter(block["text"], fields) or block["text"]}
        if block.get("type") == "text"
        else block
        for block in blocks
    ]
    return None if found == blocks else found


def saved_output(path: str) -> str | None:
    """The whole of an output that the host has moved to a file."""
    try:
        found = os.lstat(path)
        if not stat.S_ISREG(found.st_mode) or found.st_size > MAX_SAVED:
            return None
        with open(path, "rb") as file:
            return file.read().decode()
    except (OSError, ValueError):
        return None


def mentions(path: str, text: str) -> bool:
    try:
        with open(path, "rb") as file:
            return text.encode() in file.read()
    except OSError:
        return False
