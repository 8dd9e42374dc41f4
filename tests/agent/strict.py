"""The rules by which strict servers refuse a request. Each function gives its objections."""

import json
import re
from itertools import pairwise


def openai(request):
    waiting = []
    ids = set()
    for message in request["messages"]:
        if message["role"] == "tool":
            if message["tool_call_id"] not in waiting:
                yield "messages with role 'tool' must be a response to a preceding message"
            if not isinstance(message["content"], str):
                yield "Image URLs are only allowed for messages with role 'user'"
            waiting = [each for each in waiting if each != message["tool_call_id"]]
            continue
        if waiting:
            yield "An assistant message with 'tool_calls' must be followed by tool messages"
        for call in message.get("tool_calls", []):
            if call["id"] in ids or len(call["id"]) > 40:
                yield "Invalid or duplicate id"
            if not re.fullmatch(r"[\w-]{1,64}", call["function"]["name"], re.ASCII):
                yield "Invalid function name"
            json.loads(call["function"]["arguments"])
            ids.add(call["id"])
            waiting.append(call["id"])
    if waiting:
        yield "An assistant message with 'tool_calls' must be followed by tool messages"


def mistral(request):
    yield from openai(request)
    messages = request["messages"]
    for before, after in pairwise(messages):
        if (before["role"], after["role"]) in (("tool", "user"), ("system", "assistant")):
            yield f"Unexpected role '{after['role']}' after role '{before['role']}'"
    if messages[-1]["role"] not in ("user", "tool"):
        yield "Expected last role User or Tool"
    for message in messages:
        calls = message.get("tool_calls", [])
        if message["role"] == "assistant" and not message["content"] and not calls:
            yield "Assistant message must have either content or tool_calls"
        if "reasoning_content" in message:
            yield "Extra inputs are not permitted: reasoning_content"
        for call in calls:
            if not re.fullmatch("[A-Za-z0-9]{9}", call["id"]):
                yield "Tool call id must be a-z, A-Z, 0-9, with a length of 9."
    spoken = [m["role"] for m in messages[1:] if m["role"] != "tool" and "tool_calls" not in m]
    if any(role != ("user", "assistant")[at % 2] for at, role in enumerate(spoken)):
        yield "conversation roles must alternate user and assistant roles except for tool calls"


def gemma(request):
    """Its template knows no role for a tool."""
    roles = [each["role"] for each in request["messages"][1:]]
    if any(role != ("user", "assistant")[at % 2] for at, role in enumerate(roles)):
        yield "Conversation roles must alternate user/assistant/user/assistant/..."


def anthropic(request):
    messages = request["messages"]
    if any(m["role"] != ("user", "assistant")[at % 2] for at, m in enumerate(messages)):
        yield "roles must alternate, starting with the user"
    if messages[-1]["role"] != "user":
        yield "The conversation must end with a user message"
    if json.dumps(request).count("cache_control") > 4:
        yield "A maximum of 4 blocks with cache_control may be provided"
    waiting = []
    for message in messages:
        blocks = message["content"]
        results = [each["tool_use_id"] for each in blocks if each["type"] == "tool_result"]
        if results != waiting or any(b["type"] != "tool_result" for b in blocks[: len(waiting)]):
            yield "tool_use ids were found without tool_result blocks immediately after"
        waiting = [each["id"] for each in blocks if each["type"] == "tool_use"]
        if not blocks or any(not b["text"].strip() for b in blocks if b["type"] == "text"):
            yield "text content blocks must be non-empty"
        if blocks and blocks[-1]["type"] == "thinking":
            yield "The final block in an assistant message cannot be `thinking`"
        if any(not each.get("signature") for each in blocks if each["type"] == "thinking"):
            yield "thinking.signature: Field required"
        if {b["type"] for b in blocks} - {"text", "image", "thinking", "tool_use", "tool_result"}:
            yield "Input tag does not match any of the expected tags"


def responses(request):
    items = request["input"]
    kinds = [each.get("type") or each["role"] for each in items]
    calls = [each["call_id"] for each in items if each.get("type") == "function_call"]
    if calls != [each["call_id"] for each in items if each.get("type") == "function_call_output"]:
        yield "No tool output found for function call"
    for kind, following in pairwise([*kinds, None]):
        if kind == "reasoning" and following not in ("assistant", "function_call", "reasoning"):
            yield "Item of type 'reasoning' was provided without its required following item"
