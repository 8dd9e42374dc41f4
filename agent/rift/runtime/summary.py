"""A summary of older messages, by the model if it can give one."""

import json
from functools import partial
from typing import TYPE_CHECKING

from rift.cancel import Cancel
from rift.errors import ProviderError
from rift.messages import Message, Usage
from rift.runtime import estimate
from rift.runtime.models import Models

if TYPE_CHECKING:
    from rift.runtime.core import Runtime

_NEARLY_FULL = 0.9
_ASK = """Summarise this coding session for an agent that must carry on with nothing else: the \
goals and constraints, what was learned, the files changed, what failed, and what is left. Keep \
exact paths, names and errors. At most {} words."""


def fitted(runtime: "Runtime", cancel: Cancel, *, compact: bool = False) -> list[Message]:
    """The messages for a request, after any compaction that the window calls for."""
    context = runtime.context
    models = runtime.models
    summary = partial(_summary, runtime, cancel)
    models.describe(cancel)  # The model may have been switched, and its window with it.
    if compact:
        context.compact(models.window * 3 // 4, summary, everything=True)
    was_clipping, view = context.is_clipping, context.fit(models.window, models.reserve, summary)
    if context.is_clipping and not was_clipping:
        said = (
            f"The latest messages do not fit in {models.window} tokens, so their middles were cut."
        )
        runtime.host.notify(said, "warning")
    return view


def is_nearly_full(runtime: "Runtime") -> bool:
    """Whether the next turn would most likely have to stop and compact."""
    return runtime.context.used() > _NEARLY_FULL * (runtime.models.window - runtime.models.reserve)


def compact_early(runtime: "Runtime", cancel: Cancel) -> None:
    """Compact as the next turn would have to, while nobody is waiting."""
    limit = runtime.models.window - runtime.models.reserve
    try:
        runtime.context.compact(limit, partial(_summary, runtime, cancel))
    finally:
        runtime.report_context()


def _summary(runtime: "Runtime", cancel: Cancel, older: list[Message], tokens: int) -> Message:
    runtime.host.notify("Summarising the conversation, to fit the context.")
    task = next((each.content for each in reversed(runtime.messages) if each.is_prompt), "")
    ratio = runtime.context.estimator.ratio
    found = _summarise(runtime.models, older, task, tokens, ratio, cancel)
    runtime.spend(found.usage or Usage())
    return found


def _summarise(
    models: Models, older: list[Message], task: str, tokens: int, ratio: float, cancel: Cancel
) -> Message:
    """`task` is the user's latest prompt, which is kept in their own words."""
    tokens = max(min(tokens, 2000), 64)
    story = transcript(older, int(models.window * 0.6 / max(ratio, 1)))
    try:
        asked = [Message("user", f"{story}\n\n{_ASK.format(tokens // 3)}")]
        reply = models.complete("You write summaries.", asked, cancel, max_tokens=tokens)
        text, usage = reply.content.strip() or story, reply.usage
    except ProviderError:
        text, usage = story, None
    text = f"[Summary of the conversation so far]\n{estimate.clip(text, tokens)}"
    if task:
        text += f"\n\n[The user's latest request]\n{estimate.clip(task, tokens)}"
    return Message("user", text, notice=True, usage=usage)


def transcript(messages: list[Message], tokens: int) -> str:
    """As plain text, which needs no tools to be declared."""
    return estimate.clip("\n".join(map(_line, messages)), tokens)


def _line(message: Message) -> str:
    calls = [f"{call.name}({json.dumps(call.arguments)})" for call in message.tool_calls]
    return " ".join([f"{message.role}:", message.content, *calls])
