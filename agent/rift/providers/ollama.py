"""Ollama's own API, which alone lets a request choose its window."""

import json
from collections.abc import Iterable

from rift.cancel import Cancel
from rift.errors import ProviderError
from rift.messages import Json, Message, Usage
from rift.providers import wire
from rift.providers.base import Endpoint, ModelInfo, Reply, Request
from rift.providers.http import Client

_THINK = {"on": True, "off": False, "minimal": "low", "xhigh": "max"}
_AS_TEXT = """

Tools: {}
To call one, reply with <tool_call>{{"name": "...", "arguments": {{...}}}}</tool_call> and stop."""


class Ollama:
    def __init__(self, endpoint: Endpoint) -> None:
        headers = {"authorization": f"Bearer {endpoint.api_key}"} if endpoint.api_key else {}
        self._client = Client(endpoint.url.rstrip("/"), headers)
        self._refuses_think: set[tuple[str, str | None]] = set()

    def models(self, cancel: Cancel) -> list[str]:
        with wire.shaped():
            listed = self._client.json("/api/tags", cancel, timeout=2.5)["models"]
            return [each["name"] for each in listed or []]

    def describe(self, model: str, cancel: Cancel) -> ModelInfo:
        try:
            with wire.shaped():
                shown = self._client.json("/api/show", cancel, {"model": model})
                facts = shown.get("model_info") or {}
                window = facts.get(f"{facts.get('general.architecture')}.context_length")
                if (can := shown.get("capabilities")) is None:
                    return ModelInfo(window, sets_window=True)
                return ModelInfo(window, "tools" in can, "thinking" in can, "vision" in can, True)
        except ProviderError as error:
            if error.status != 404:
                raise
        others = ", ".join(self.models(cancel)[:12]) or "none"
        advice = f"Run `ollama pull {model}`, or choose one with --model: {others}."
        raise ProviderError(f"{self._client.url} has no model {model}. {advice}", 404)

    def stream(self, request: Request, reply: Reply, cancel: Cancel) -> None:
        body, choice = encode(request), (request.model, request.reasoning)
        if choice in self._refuses_think:
            body.pop("think", None)
        try:
            self._client.stream("/api/chat", body, cancel, lambda chunks: decode(chunks, reply))
        except ProviderError as error:
            if error.status != 400 or "think" not in body or "think" not in str(error):
                raise
            self._refuses_think.add(choice)
            self.stream(request, reply, cancel)


def encode(request: Request) -> Json:
    system, native = request.system, request.info.tools
    if request.tools and not native:
        system += _AS_TEXT.format(json.dumps(list(request.tools), separators=(",", ":")))
    messages = [_message(each) if native else _as_text(each) for each in request.messages]
    options = {"temperature": request.temperature, "num_predict": request.max_tokens}
    options = {name: value for name, value in options.items() if value is not None}
    body: Json = {
        "model": request.model,
        "messages": [{"role": "system", "content": system}, *messages],
        "options": {**options, **request.options, "num_ctx": request.window},
        # Otherwise a long request silently loses its oldest messages, the task first.
        "truncate": False,
        "shift": False,
    }
    if request.tools and native:
        body["tools"] = [{"type": "function", "function": tool} for tool in request.tools]
    if request.reasoning and request.info.thinking is not False:
        body["think"] = _THINK.get(request.reasoning, request.reasoning)
    return body


def _message(message: Message) -> Json:
    calls = [
        {"id": call.id, "function": {"name": call.name, "arguments": call.arguments}}
        for call in message.tool_calls
    ]
    more = {
        "images": [image.data for image in message.images],
        "thinking": message.reasoning if calls else "",
        "tool_calls": calls,
        "tool_name": message.name,
        "tool_call_id": message.call_id,
    }
    return {"role": message.role, "content": message.content} | {k: v for k, v in more.items() if v}


def _as_text(message: Message) -> Json:
    """For a model whose template knows no tools."""
    if message.role == "tool":
        return {"role": "user", "content": f"<tool_response>{message.content}</tool_response>"}
    calls = (json.dumps({"name": c.name, "arguments": c.arguments}) for c in message.tool_calls)
    content = message.content + "".join(f"<tool_call>{call}</tool_call>" for call in calls)
    return _message(Message(message.role, content, message.images))


def decode(chunks: Iterable[bytes], reply: Reply) -> None:
    for found in map(wire.record, filter(bytes.strip, wire.lines(chunks))):
        message = found.get("message") or {}
        reply.think(message.get("thinking"))
        reply.say(message.get("content"))
        for each in message.get("tool_calls") or []:
            call = reply.call(each.get("id") or "", str(each["function"]["name"]))
            reply.argue(call, json.dumps(each["function"].get("arguments") or {}))
        if found.get("done"):
            names = ("prompt_eval_count", "eval_count", "prompt_eval_cached_count")
            read, written, cached = (int(found.get(name) or 0) for name in names)
            reply.usage = Usage(read, written, cached)
            reply.stop = "length" if found.get("done_reason") == "length" else "completed"
            return
    raise ProviderError(wire.CUT_SHORT)
