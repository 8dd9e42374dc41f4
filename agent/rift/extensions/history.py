"""`/clear`, `/compact`, `/undo`, `/rewind` and `/diff`."""

import os

from rift.errors import RiftError
from rift.extensions.common.git import git, line
from rift.messages import Message
from rift.runtime import events, summary
from rift.runtime.changes import MAX_TURNS
from rift.runtime.commands import CommandContext
from rift.runtime.extension import Registrar


def setup(rig: Registrar) -> None:
    rig.command("clear", "Empty the conversation", _clear)
    rig.command("compact", "Summarise the conversation now", _compact)
    rig.command("undo", "Revert the last turn's writes and edits", _undo)
    rig.command("rewind", "Take back turns, with their edits: [N]", _rewind)
    rig.command("diff", "Show the working tree's changes", _diff, anytime=True)


def _truncate(ctx: CommandContext, count: int) -> None:
    runtime = ctx.runtime
    runtime.conversation.truncate(count)
    runtime.context.restart()
    ctx.emit(events.ConversationChanged())
    runtime.report_context()


def _clear(ctx: CommandContext) -> None:
    ctx.runtime.journal.forget(0)
    ctx.runtime.conversation.keep("plan", [])
    ctx.emit(events.PlanChanged([]))
    _truncate(ctx, 0)


def _compact(ctx: CommandContext) -> None:
    runtime, before = ctx.runtime, ctx.runtime.context.used()
    summary.fitted(runtime, ctx.cancel_flag, compact=True)
    runtime.report_context()
    ctx.say(f"The context went from about {before:,} tokens to {runtime.context.used():,}.")


def _names(ctx: CommandContext, paths: list[str]) -> str:
    return ", ".join(os.path.relpath(path, os.path.realpath(ctx.runtime.cwd)) for path in paths)


def _revert(ctx: CommandContext, start: int) -> str:
    if changed := _names(ctx, ctx.runtime.journal.conflicts(start)):
        question = f"{changed} changed after the agent's edit. Reverting would lose that."
        if ctx.ask(question, ["keep everything", "revert anyway"]) != "revert anyway":
            raise RiftError(f"{changed} changed after the agent's edit, so nothing was reverted")
    return _names(ctx, ctx.runtime.journal.revert(start))


def _undo(ctx: CommandContext) -> None:
    if (start := ctx.runtime.journal.last_edit()) is None:
        raise RiftError("there is no write or edit to undo")
    names = _revert(ctx, start)
    ctx.runtime.conversation.add(
        Message("user", f"[I undid your changes to {names}.]", notice=True)
    )
    ctx.say(f"Reverted {names}.")


def _rewind(ctx: CommandContext) -> None:
    starts = [at for at, each in enumerate(ctx.runtime.messages) if each.is_prompt][-MAX_TURNS:]
    if not (wanted := ctx.args or "1").isdecimal() or not 1 <= int(wanted) <= len(starts):
        raise RiftError(
            f"give 1 to {len(starts)} turns" if starts else "there is no turn to rewind"
        )
    names = _revert(ctx, start := starts[-int(wanted)])
    ctx.runtime.journal.forget(start)
    _truncate(ctx, start)
    outside = "Commands' changes, and edits from before a restart, stay."
    ctx.say(
        f"Rewound {wanted}. {f'Reverted {names}.' if names else 'No edit to revert.'} {outside}"
    )


def _diff(ctx: CommandContext) -> None:
    cwd = ctx.runtime.cwd
    head = line(cwd, "rev-parse", "--revs-only", "HEAD") or "--cached"
    patch = git(cwd, "diff", "--no-color", "--no-ext-diff", head).decode(errors="replace")
    new = line(cwd, "ls-files", "--others", "--exclude-standard").splitlines()
    ctx.say(patch + "".join(f"# untracked: {name}\n" for name in new) or "No changes.", "diff")
