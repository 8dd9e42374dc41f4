"""Chat completions: vLLM, llama.cpp, LM Studio, OpenRouter, OpenAI and others."""

import json
from collections.abc import Iterable
from functools import partial

from rift.cancel import Cancel
from rift.errors import ContextOverflow, ProviderError
from rift.messages import Json, Message, Usage
from rift.providers import wire
from rift.providers.base import Endpoint, ModelInfo, PartialCall, Reply, Request
from rift.providers.http import Client

_REASONING = ("reasoning_effort", "thinking", "chat_template_kwargs")
_STOPS = {"length": "length", "content_filter": "refused"}


class OpenAI:
    def __init__(self, endpoint: Endpoint) -> None:
        url = endpoint.url.rstrip("/")
        headers = {"authorization": f"Bearer {endpoint.api_key}"} if endpoint.api_key else {}
        self._client = Client(url if url.endswith("/v1") else f"{url}/v1", headers)
        self._repairs: dict[tuple[str, str | None], Json] = {}  # What the server refused before.

    def _listed(self, cancel: Cancel) -> dict[str, Json]:
        with wire.shaped():
            listed = self._client.json("/models", cancel, timeout=2.5)["data"]
            return {each["id"]: each for each in listed}

    def models(self, cancel: Cancel) -> list[str]:
        return list(self._listed(cancel))

    def describe(self, model: str, cancel: Cancel) -> ModelInfo:
        try:
            listed = self._listed(cancel)
        except ProviderError:
            return ModelInfo()  # A list is optional, and the request itself will name any fault.
        # llama.cpp serves one model, under any name.
        facts = listed.get(model) or (next(iter(listed.values())) if len(listed) == 1 else {})
        sizes = [(facts.get("meta") or {}).get("n_ctx")]
        sizes += map(facts.get, ("max_model_len", "context_length"))
        return ModelInfo(next((size for size in sizes if isinstance(size, int) and size), None))

    def stream(self, request: Request, reply: Reply, cancel: Cancel) -> None:
        repairs = dict(self._repairs.get(choice := (request.model, request.reasoning), {}))
        while True:
            body = {k: v for k, v in (encode(request) | repairs).items() if v is not None}
            if "max_tokens" in repairs and request.max_tokens:
                body["max_completion_tokens"] = request.max_tokens
            try:
                self._client.stream("/chat/completions", body, cancel, partial(decode, reply=reply))
                self._repairs[choice] = repairs  # Only now are they known to have helped.
                return
            except ContextOverflow:
                raise
            except ProviderError as error:
                if error.status == 404:
                    advice = f"Check the name {request.model}, and the address."
                    raise ProviderError(f"{error} {advice}", 404) from None
                repair = _repair(body, str(error).lower()) if error.status in (400, 422) else {}
                if repair.items() <= repairs.items():
                    raise
                repairs.update(repair)


def _repair(body: Json, said: str) -> Json:
    """Fields to change, or with None to drop, for a server that refused this body."""
    if "reasoning" in said and "tools" in said and "reasoning_content" not in said:
        return {"reasoning_effort": "none"}
    optional = ("temperature", "max_tokens", "stream_options", *_REASONING)
    named = [name for name in optional if name in body and name in said]
    return dict.fromkeys(named or [name for name in _REASONING if name in body])


def encode(request: Request) -> Json:
    tools = [{"type": "function", "function": tool} for tool in request.tools]
    return {
        "model": request.model,
        "messages": [{"role": "system", "content": request.system}, *map(_row, request.messages)],
        "tools": [*tools, *request.native_tools] or None,
        "stream": True,
        "stream_options": {"include_usage": True},
        "temperature": request.temperature,
        "max_tokens": request.max_tokens,
        **_reasoning(request.reasoning, request.model),
        **request.options,
    }


def _reasoning(level: str | None, model: str) -> Json:
    if level is None:
        return {}
    found: Json = {"chat_template_kwargs": {"enable_thinking": level != "off"}}
    if "deepseek" in model.lower():
        found["thinking"] = {"type": "disabled" if level == "off" else "enabled"}
        if level not in ("on", "off"):
            found["reasoning_effort"] = "max" if level in ("xhigh", "max") else "high"
    elif level != "on":
        found["reasoning_effort"] = "none" if level == "off" else level
    return found


def _row(message: Message) -> Json:
    row: Json = {"role": message.role, "content": message.content}
    if message.images:
        urls = (f"data:{image.media_type};base64,{image.data}" for image in message.images)
        row["content"] = [{"type": "text", "text": message.content}]
        row["content"] += [{"type": "image_url", "image_url": {"url": url}} for url in urls]
    if message.call_id:
        row["tool_call_id"] = message.call_id
    for call in message.tool_calls:
        function = {"name": call.name, "arguments": json.dumps(call.arguments, ensure_ascii=False)}
        row.setdefault("tool_calls", []).append(
            {"id": call.id, "type": "function", "function": function}
        )
    if message.tool_calls and message.reasoning:  # DeepSeek refuses a call without it.
        row["reasoning_content"] = message.reasoning
    return row


def decode(chunks: Iterable[bytes], reply: Reply) -> None:
    by_index: dict[object, PartialCall] = {}
    is_finished = False
    for data in wire.events(chunks):
        if data.strip() == b"[DONE]":
            return
        found = wire.record(data)
        if usage := found.get("usage"):
            cached = (usage.get("prompt_tokens_details") or {}).get("cached_tokens")
            counts = (usage.get("prompt_tokens"), usage.get("completion_tokens"), cached)
            read, written, cached = (int(count or 0) for count in counts)
            reply.usage = Usage(read, written, cached)
        for choice in (found.get("choices") or [])[:1]:
            delta = choice.get("delta") or {}
            reply.think(delta.get("reasoning_content") or delta.get("reasoning"))
            reply.say(delta.get("content"))
            for part in delta.get("tool_calls") or []:
                _add_fragment(part, by_index, reply)
            if reason := choice.get("finish_reason"):
                is_finished, reply.stop = True, _STOPS.get(reason, "completed")
    if not is_finished:
        raise ProviderError(wire.CUT_SHORT)


def _add_fragment(part: Json, by_index: dict[object, PartialCall], reply: Reply) -> None:
    """Servers leave out the index, give every call the same one, or send the id late."""
    name, function = str(part.get("id") or ""), part.get("function") or {}
    call = by_index.get(part.get("index"))
    if call is None or (name and call.id and name != call.id):
        call = by_index[part.get("index")] = reply.call()
    by_index[None] = call
    call.id, call.name = call.id or name, call.name or str(function.get("name") or "")
    given = function.get("arguments")
    reply.argue(call, json.dumps(given) if isinstance(given, dict) else given)
