"""`/new` and `/sessions`: the commands that leave one conversation for another."""

from collections.abc import Callable
from datetime import datetime

from rift.errors import RiftError
from rift.loader import Loader
from rift.runtime.commands import CommandContext
from rift.runtime.extension import Extension, Registrar
from rift.runtime.requests import Request, choices


def commands(loader: Loader, switch: Callable[[str | None], object]) -> Extension:
    """`switch` opens a saved conversation by its id, or a new one."""

    def new(ctx: CommandContext) -> None:
        switch(None)

    def sessions(ctx: CommandContext) -> None:
        if chosen := _choose(loader, ctx):
            switch(chosen)

    def setup(rig: Registrar) -> None:
        rig.command("new", "Start a new conversation", new)
        rig.command("sessions", "Resume a saved conversation: [N | ID]", sessions)

    return Extension("rift.switching", setup)


def _choose(loader: Loader, ctx: CommandContext) -> str | None:
    """The id of the conversation that the user names or picks."""
    if ctx.args and loader.store and loader.store.read(ctx.args):
        return ctx.args
    if not (saved := loader.list()):
        raise RiftError("there is no saved conversation in this directory")
    if ctx.args:
        if not ctx.args.isdecimal() or not 1 <= int(ctx.args) <= len(saved):
            raise RiftError(f"give a number from 1 to {len(saved)}, or an id")
        return str(saved[int(ctx.args) - 1]["id"])
    rows = [
        f"{number}. {datetime.fromtimestamp(each['updated']):%b %d %H:%M} {each.get('title')}"
        for number, each in enumerate(saved, 1)
    ]
    if "ask" not in ctx.host.capabilities:
        ctx.say("\n".join(rows))
        return None
    options = choices(rows)
    answer = ctx.host.request(Request("question", "Resume", options))
    if not answer or not answer.option:
        return None
    return str(saved[options.index(answer.option)]["id"])
