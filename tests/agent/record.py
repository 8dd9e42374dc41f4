"""Record real servers' replies as fixtures: python -m tests.agent.record OLLAMA LLAMA_CPP MODEL"""

import json
import sys
from dataclasses import replace

import httpx

from rift import Image, Message, schema
from rift.providers import anthropic, ollama, openai, responses
from rift.providers.base import Request
from rift.providers.dialects import Dialect
from tests.support import FIXTURES

BASH = {"name": "bash", "description": "Run a shell command", "parameters": schema(command=str)}
PIXEL = (
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg=="
)


def main(ollama_url, llama_url, model):
    def asking(text, **more):
        return Request(model, "Be brief.", [Message("user", text, **more)], (), 4096, 60, 0)

    calling = replace(asking("Run the shell command: pwd"), tools=[BASH])
    requests = {
        "text": asking("Repeat this word: café"),
        "tool-call": calling,
        "cut-call": replace(calling, max_tokens=20),
        "overflow": asking("again " * 6000),
        "error-image": asking("What is this?", images=(Image("image/png", PIXEL),)),
        "error-no-model": replace(asking("hi"), model="absent"),
    }
    routes = {
        "ollama": (ollama, f"{ollama_url}/api/chat", "error-image"),
        "openai": (openai, f"{llama_url}/v1/chat/completions", "error-no-model"),
        "anthropic": (anthropic, f"{llama_url}/v1/messages", "error-no-model"),
    }
    for protocol, (module, url, skipped) in routes.items():
        for name in requests.keys() - {skipped}:
            body = {
                key: value
                for key, value in module.encode(requests[name]).items()
                if value is not None
            }
            record(f"{protocol}-{name}", url, body)
    record(
        "responses-tool-call", f"{ollama_url}/v1/responses", responses.encode(calling, Dialect())
    )


def record(name, url, body):
    reply = httpx.post(url, json=body | {"temperature": 0}, timeout=600, trust_env=False)
    saved = json.dumps({"status": reply.status_code, "body": reply.text}, indent=1)
    (FIXTURES / "providers" / f"{name}.json").write_text(f"{saved}\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
