"""Anthropic's Messages API, which some local servers also speak."""

import re
from collections.abc import Iterable
from dataclasses import replace
from urllib.parse import quote

from rift.cancel import Cancel
from rift.errors import ContextOverflow, ProviderError
from rift.messages import Json, Message, Usage
from rift.providers import wire
from rift.providers.base import Endpoint, ModelInfo, PartialCall, Reply, Request
from rift.providers.http import Client

_CACHED = {"cache_control": {"type": "ephemeral"}}
_STOPS = {"max_tokens": "length", "model_context_window_exceeded": "length", "refusal": "refused"}
_MOST_OUTPUT = 16_384


class Anthropic:
    def __init__(self, endpoint: Endpoint) -> None:
        headers = {"anthropic-version": "2023-06-01"}
        headers |= {"x-api-key": endpoint.api_key} if endpoint.api_key else {}
        self._client = Client(f"{endpoint.url.rstrip('/').removesuffix('/v1')}/v1", headers)
        self._refuses_thinking: set[tuple[str, str | None]] = set()
        self._stale: set[str] = set()  # Signatures that the server no longer accepts.

    def models(self, cancel: Cancel) -> list[str]:
        with wire.shaped():
            return [
                each["id"] for each in self._client.json("/models", cancel, timeout=2.5)["data"]
            ]

    def describe(self, model: str, cancel: Cancel) -> ModelInfo:
        try:
            with wire.shaped():
                facts = self._client.json(f"/models/{quote(model, safe='')}", cancel)
                return ModelInfo(int(facts["max_input_tokens"]))
        except ProviderError:
            return ModelInfo()

    def stream(self, request: Request, reply: Reply, cancel: Cancel) -> None:
        choice = (request.model, request.reasoning)
        if choice in self._refuses_thinking:
            request = replace(request, reasoning=None)
        body = encode(replace(request, messages=list(map(self._without_stale, request.messages))))
        try:
            self._client.stream("/messages", body, cancel, lambda chunks: decode(chunks, reply))
        except ContextOverflow:
            raise
        except ProviderError as error:
            signed = {_seal(block) for each in request.messages for block in each.thinking_blocks}
            if error.status == 400 and "signature" in str(error) and signed - self._stale:
                self._stale |= signed
            elif error.status == 400 and request.reasoning and "signature" not in str(error):
                self.stream(replace(request, reasoning=None), reply, cancel)
                self._refuses_thinking.add(choice)  # Only now is it known to be the cause.
                return
            else:
                raise
            self.stream(request, reply, cancel)

    def _without_stale(self, message: Message) -> Message:
        is_stale = any(_seal(block) in self._stale for block in message.thinking_blocks)
        return replace(message, thinking_blocks=()) if is_stale else message


def _seal(block: Json) -> str:
    return str(block.get("signature") or block.get("data"))


def encode(request: Request) -> Json:
    """`temperature` is never sent: recent versions of the API refuse it."""
    rows: list[Json] = []
    for message in request.messages:
        role = "assistant" if message.role == "assistant" else "user"
        if (blocks := _blocks(message)) and rows and rows[-1]["role"] == role:
            rows[-1]["content"] += blocks
        elif blocks:
            rows.append({"role": role, "content": blocks})
    if rows:
        rows[-1]["content"][-1] = rows[-1]["content"][-1] | _CACHED
    body: Json = {
        "model": request.model,
        "max_tokens": request.max_tokens or min(request.window // 4, _MOST_OUTPUT),
        "stream": True,
        "system": [{"type": "text", "text": request.system, **_CACHED}],
        "messages": rows,
    }
    tools = [
        {"name": t["name"], "description": t["description"], "input_schema": t["parameters"]}
        for t in request.tools
    ]
    if tools or request.native_tools:
        body["tools"] = [*tools, *request.native_tools]
    if request.reasoning == "off":
        body["thinking"] = {"type": "disabled"}
    elif request.reasoning:
        body["thinking"] = {"type": "adaptive", "display": "summarized"}
        if request.reasoning != "on":
            body["output_config"] = {"effort": request.reasoning.replace("minimal", "low")}
    return body | request.options


def _id(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9_-]", "_", name)  # Another provider may have made it.


def _blocks(message: Message) -> list[Json]:
    if message.role == "tool":
        result = {"type": "tool_result", "tool_use_id": _id(message.call_id or "")}
        return [result | {"content": message.content, "is_error": bool(message.error_type)}]
    blocks = list(message.thinking_blocks)
    for image in message.images:
        if image.media_type == "image/bmp":
            blocks.append({"type": "text", "text": "[A BMP image, which this API cannot take.]"})
        else:
            source = {"type": "base64", "media_type": image.media_type, "data": image.data}
            blocks.append({"type": "image", "source": source})
    if message.content.strip():
        blocks.append({"type": "text", "text": message.content})
    for call in message.tool_calls:
        use = {"type": "tool_use", "id": _id(call.id), "name": call.name, "input": call.arguments}
        blocks.append(use)
    return blocks


def decode(chunks: Iterable[bytes], reply: Reply) -> None:
    calls: dict[int, PartialCall] = {}
    thoughts: dict[int, Json] = {}
    counts: Json = {}
    for found in map(wire.record, wire.events(chunks)):
        kind, at, delta = found["type"], found.get("index", 0), found.get("delta") or {}
        if usage := found.get("usage") or (found.get("message") or {}).get("usage"):
            counts |= {name: count for name, count in usage.items() if isinstance(count, int)}
            reply.usage = _usage(counts)
        if kind == "content_block_start":
            block = found["content_block"]
            if block["type"] == "tool_use":
                calls[at] = reply.call(str(block["id"]), str(block["name"]))
            elif block["type"] in ("thinking", "redacted_thinking"):
                thoughts[at] = dict(block)
        elif kind == "content_block_delta":
            reply.say(delta.get("text"))
            reply.think(delta.get("thinking"))
            if at in calls:
                reply.argue(calls[at], delta.get("partial_json"))
            for name in ("thinking", "signature") if at in thoughts else ():
                thoughts[at][name] = thoughts[at].get(name, "") + delta.get(name, "")
        elif kind == "message_delta":
            reply.stop = _STOPS.get(delta.get("stop_reason", ""), "completed")
        elif kind == "message_stop":
            reply.thinking_blocks = list(thoughts.values())
            return
    raise ProviderError(wire.CUT_SHORT)


def _usage(counts: Json) -> Usage:
    names = ("input", "output", "cache_read_input", "cache_creation_input")
    fresh, output, read, written = (counts.get(f"{name}_tokens", 0) for name in names)
    return Usage(fresh + read + written, output, read, written)
