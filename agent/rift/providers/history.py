"""From the stored conversation to messages that the strictest server accepts.

Each rule looks only at a message and those before it, so a longer conversation starts with the same
messages as a shorter one, and a server's cache stays warm.
"""

import hashlib
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from rift.messages import Json, Message, ToolCall

_PORTABLE_ID = re.compile(r"[A-Za-z0-9]{9}")  # Mistral takes no other, and all others take it.
_RELEASED_ID = re.compile(r"call_[0-9a-f]{12}")  # As rift made them up in its first release.
# Some templates want the assistant to speak before each user message.
_AFTER_RESULTS = "I have the results."
_AFTER_PROMPT = "I stopped before I had answered that."
_BEFORE_REPLY = "Go on."
_TOOLS_AS_TEXT = """

Tools: {}
To call one, reply with <tool_call>{{"name": "...", "arguments": {{...}}}}</tool_call> and stop."""


@dataclass(frozen=True)
class Rules:
    """What one server needs, beyond what all do."""

    alternating: bool = True  # Off for an API that joins the messages of one role itself.
    own_ids_of: str | None = None  # If set, only this model's ids go back as they came.
    portable_ids: bool = False  # No id goes back unless it is portable.
    bare_calls: bool = False  # A reply may have text or calls, and not both.
    tools_as_text: bool = False  # Its template has no place for calls or results.


def accepted(messages: Sequence[Message], rules: Rules) -> list[Message]:
    """`messages` has a result after each call, as `Context.view` gives them."""
    found = list(messages)
    if rules.own_ids_of or rules.portable_ids:
        found = list(_with_safe_ids(found, rules))
    found = _in_turn(found) if rules.alternating else [m for m in found if not _is_empty(m)]
    if found and found[0].role != "user":
        found.insert(0, Message("user", _BEFORE_REPLY))
    if rules.tools_as_text:
        return _as_text(found)
    return list(_with_bare_calls(found)) if rules.bare_calls else found


def system_with_tools(system: str, tools: Sequence[Json]) -> str:
    if not tools:
        return system
    return system + _TOOLS_AS_TEXT.format(json.dumps(list(tools), separators=(",", ":")))


def portable_id(given: str) -> str:
    if _PORTABLE_ID.fullmatch(given):
        return given
    return hashlib.sha256(given.encode(errors="replace")).hexdigest()[:9]


def _with_safe_ids(messages: list[Message], rules: Rules) -> Iterator[Message]:
    """Another model's calls also lose what only its own server could read."""
    sent_ids: dict[str | None, str] = {}
    for message in messages:
        is_own = message.model == rules.own_ids_of
        calls: list[ToolCall] = []
        for call in message.tool_calls:
            is_kept = is_own and not rules.portable_ids and not _RELEASED_ID.fullmatch(call.id)
            sent_ids[call.id] = call.id if is_kept else portable_id(call.id)
            calls.append(replace(call, id=sent_ids[call.id], extra=call.extra if is_own else {}))
        if calls:
            yield replace(message, tool_calls=tuple(calls))
        elif message.call_id:
            yield replace(message, call_id=sent_ids.get(message.call_id, message.call_id))
        else:
            yield message


def _is_empty(message: Message) -> bool:
    has_parts = message.content.strip() or message.tool_calls or message.images
    return message.role != "tool" and not has_parts


def _in_turn(messages: Iterable[Message]) -> list[Message]:
    """The user and the assistant alternate, and no user message follows a result."""
    found: list[Message] = []
    was_asked = False  # The last message has ended a request, so it must stay as it is.
    for message in messages:
        if _is_empty(message):
            was_asked = was_asked or message.role == "assistant"
            continue
        last = found[-1] if found else Message("system")
        if message.role == "user" and last.role == "tool":
            found.append(Message("assistant", _AFTER_RESULTS))
        elif message.role == last.role == "user" and was_asked:
            found.append(Message("assistant", _AFTER_PROMPT))
        elif message.role == last.role != "tool":
            message = _joined(found.pop(), message)
        found.append(message)
        was_asked = message.is_prompt
    return found


def _joined(first: Message, second: Message) -> Message:
    content = "\n\n".join(filter(None, [first.content, second.content]))
    return replace(second, content=content, images=first.images + second.images)


def _with_bare_calls(messages: Iterable[Message]) -> Iterator[Message]:
    """What the model said beside its calls moves into their first result."""
    said = ""
    for message in messages:
        if message.tool_calls:
            said = message.content.strip()
            yield replace(message, content="")
        elif said:
            yield replace(message, content=f"[You said: {said}]\n{message.content}")
            said = ""
        else:
            yield message


def _as_text(messages: Iterable[Message]) -> list[Message]:
    found: list[Message] = []
    for message in messages:
        if message.role == "tool":
            plain = Message("user", f"<tool_response>{message.content}</tool_response>")
        else:
            calls = "".join(map(_call_as_text, message.tool_calls))
            plain = Message(message.role, message.content + calls, message.images)
        if found and found[-1].role == plain.role:
            plain = _joined(found.pop(), plain)
        found.append(plain)
    return found


def _call_as_text(call: ToolCall) -> str:
    written = json.dumps({"name": call.name, "arguments": call.arguments}, ensure_ascii=False)
    return f"<tool_call>{written}</tool_call>"
