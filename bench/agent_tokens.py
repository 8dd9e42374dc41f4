"""Count the prompt tokens that rift and opencode send for the same tasks, on the wire.

The model is a script, unless --upstream names a real OpenAI-compatible server. Only a real model
says anything about tasks solved, and it runs commands unasked. POSIX only.
"""

import argparse
import json
import os
import subprocess
import sysconfig
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

import httpx
from agent_tasks import PROMPT, TASKS, Task

from sift import tokens

SCRIPTS = sysconfig.get_path("scripts")
MOST_FIXED = 1000
LEAST_SAVING = 0.7
_THEIRS = {"path": "filePath", "old_string": "oldString", "new_string": "newString"}


def counted(messages: list[Any], tools: list[Any]) -> int:
    """Text as it is, and tools and calls as compact JSON. No chat template is added."""
    parts: list[Any] = [tools] if tools else []
    for message in messages:
        content = message.get("content") or ""
        parts += (
            [each.get("text", "") for each in content] if isinstance(content, list) else [content]
        )
        parts += [
            call["function"]["name"] + call["function"]["arguments"]
            for call in message.get("tool_calls", [])
        ]
    return sum(
        tokens.count(p if isinstance(p, str) else json.dumps(p, separators=(",", ":")))
        for p in parts
    )


class Wire(ThreadingHTTPServer):
    def __init__(self, task: Task, upstream: str | None) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.task = task
        self.upstream = upstream
        self.requests: list[Any] = []  # Those with tools; opencode's request for a title is free.

    def scripted(self, request: Any) -> bytes:
        done = sum(message["role"] == "tool" for message in request["messages"])
        delta: dict[str, object] = {"role": "assistant", "content": "Fixed."}
        if request.get("tools") and done < len(self.task.calls()):
            name, given = self.task.calls()[done]
            [known] = (
                t["function"]["parameters"]
                for t in request["tools"]
                if t["function"]["name"] == name
            )
            given = {k if k in known["properties"] else _THEIRS[k]: v for k, v in given.items()}
            given |= {"description": "Run"} if "description" in known.get("required", []) else {}
            function = {"name": name, "arguments": json.dumps(given)}
            call = {"index": 0, "id": f"call_{done}", "type": "function", "function": function}
            delta = {"role": "assistant", "tool_calls": [call]}
        reason = "tool_calls" if "tool_calls" in delta else "stop"
        chunk = {"choices": [{"index": 0, "delta": delta, "finish_reason": reason}]}
        return f"data: {json.dumps(chunk)}\n\ndata: [DONE]\n\n".encode()


class _Handler(BaseHTTPRequestHandler):
    server: Wire

    def _send(self, status: int, body: bytes, kind: str = "text/event-stream") -> None:
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.end_headers()
        self.wfile.write(body)

    def _forward(self, body: bytes | None) -> None:
        url = f"{self.server.upstream}{self.path.removeprefix('/v1')}"
        headers = {"content-type": "application/json"}
        reply = httpx.request(self.command, url, content=body, headers=headers, timeout=None)
        self._send(reply.status_code, reply.content, reply.headers["content-type"])

    def do_GET(self) -> None:
        self._forward(None) if self.server.upstream else self._send(200, b'{"data": []}')

    def do_POST(self) -> None:
        request = json.loads(body := self.rfile.read(int(self.headers["Content-Length"])))
        if request.get("tools"):
            self.server.requests.append(request)
        self._forward(body) if self.server.upstream else self._send(
            200, self.server.scripted(request)
        )

    def log_message(self, format: str, *args: object) -> None:
        pass


def run(agent: list[str], task: Task, options: argparse.Namespace) -> tuple[int, int, bool]:
    """The tokens of all requests, those of the prompt and tools, and whether it is solved."""
    with tempfile.TemporaryDirectory() as folder, Wire(task, options.upstream) as wire:
        threading.Thread(target=wire.serve_forever, daemon=True).start()
        home = Path(folder)
        url = f"http://127.0.0.1:{wire.server_port}/v1"
        task.create(project := home / "project")
        local = {"npm": "@ai-sdk/openai-compatible", "models": {options.model: {}}}
        config: dict[str, object] = {"model": f"local/{options.model}"}
        config["provider"] = {"local": {**local, "options": {"baseURL": url, "apiKey": "none"}}}
        (home / "opencode.json").write_text(json.dumps(config))
        env = {"HOME": folder, "PATH": f"{SCRIPTS}:{os.environ['PATH']}", "LANG": "C.UTF-8"}
        env |= {"RIFT_HOST": url, "RIFT_MODEL": options.model, "npm_config_offline": "true"}
        env |= {"OPENCODE_CONFIG": f"{folder}/opencode.json", "OPENCODE_DISABLE_MODELS_FETCH": "1"}
        env |= {"OPENCODE_DISABLE_AUTOUPDATE": "1"}
        env["PYTHONDONTWRITEBYTECODE"] = "1"  # An edit within the second would leave a stale .pyc.
        subprocess.run(
            [*agent, PROMPT], cwd=project, env=env, stdin=subprocess.DEVNULL, capture_output=True
        )
        wire.shutdown()
        is_solved = task.is_solved(project)
        first = wire.requests[0]
    assert options.upstream or (is_solved and len(wire.requests) == 11), f"{agent} left the script"
    fixed = counted(
        [each for each in first["messages"] if each["role"] == "system"], first["tools"]
    )
    return sum(counted(each["messages"], each["tools"]) for each in wire.requests), fixed, is_solved


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--opencode", help="the path of a copy of opencode")
    parser.add_argument("--upstream", metavar="URL", help="a real server, ending in /v1")
    parser.add_argument("--model", default="m")
    parser.add_argument("--steps", default="30", help="rift's --max-iterations")
    parser.add_argument("--tasks", type=int, default=len(TASKS), help="run only the first N")
    options = parser.parse_args()
    rift = [f"{SCRIPTS}/rift", "--max-iterations", options.steps]
    agents = {"rift": [*rift, "-p"], "rift, sift off": [*rift, "--no-sift", "-p"]}
    agents |= {"opencode": [options.opencode, "run"]} if options.opencode else {}
    found = {
        name: [run(argv, task, options) for task in TASKS[: options.tasks]]
        for name, argv in agents.items()
    }
    totals = {name: sum(total for total, _, _ in runs) for name, runs in found.items()}
    print(
        "| Agent | Prompt and tools | Each task | All | Fewer than opencode | Solved |\n"
        + "|---" * 6
        + "|"
    )
    for name, runs in found.items():
        each = " ".join(f"{total:,}" for total, _, _ in runs)
        fewer = f"{1 - totals[name] / totals['opencode']:.1%}" if options.opencode else ""
        solved = (
            f"{sum(ok for _, _, ok in runs)} of {len(runs)}" if options.upstream else "scripted"
        )
        print(f"| {name} | {runs[0][1]:,} | {each} | {totals[name]:,} | {fewer} | {solved} |")
    is_short = options.opencode and totals["rift"] > totals["opencode"] * (1 - LEAST_SAVING)
    return int(found["rift"][0][1] > MOST_FIXED or bool(is_short))


if __name__ == "__main__":
    raise SystemExit(main())
