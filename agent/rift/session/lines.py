"""What a typed line asks for."""

import re
from typing import NamedTuple

_COMMAND = re.compile(r"/(?P<name>[\w:.-]+)(?:\s+(?P<args>.*))?", re.DOTALL)


class Call(NamedTuple):
    """A slash command, with its arguments."""

    name: str
    args: str


def command_in(text: str) -> Call | None:
    """None for a prompt, such as one that starts with the path `/usr/bin`."""
    if not (found := _COMMAND.fullmatch(text.strip())):
        return None
    return Call(found["name"], found["args"] or "")


def shell_in(text: str) -> Call | None:
    """`!cmd` and `!!cmd`, as the commands that run them."""
    if text.startswith("!!"):
        return Call("shell-private", text[2:].strip())
    if text.startswith("!"):
        return Call("shell", text[1:].strip())
    return None
