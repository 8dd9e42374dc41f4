"""Run a host against a scripted model, which asks for commands and keeps what it is sent back.

`model.py STEPS ARGV...` is started in a network namespace of its own, so the port is always free
and the host can reach nothing else. It prints what the model saw, as JSON.
"""

import json
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PORT = 8089
URL = f"http://127.0.0.1:{PORT}"


SHELLS = ("bash", "shell", "exec", "terminal")


def _required(request, name):
    [tool] = [each["function"] for each in request["tools"] if each["function"]["name"] == name]
    return tool["parameters"].get("required", [])


def _flat(content):
    if isinstance(content, str):
        return content
    return "".join(block.get("text", "") for block in content or [])


class Model(ThreadingHTTPServer):
    """A step is a shell line, or a tool's name and its input."""

    def __init__(self, steps):
        super().__init__(("127.0.0.1", PORT), _Handler)
        self.steps = steps
        self.saw = []
        self.errors = []  # Claude's `is_error`, for each result.

    def next_step(self, results, wanted=True):
        if len(results) > len(self.saw):
            self.saw = results
        return self.steps[len(results)] if wanted and len(results) < len(self.steps) else None

    def messages(self, request):
        blocks = [
            block
            for message in request["messages"]
            if isinstance(message["content"], list)
            for block in message["content"]
            if block["type"] == "tool_result"
        ]
        if len(blocks) > len(self.errors):
            self.errors = [bool(block.get("is_error")) for block in blocks]
        step = self.next_step([_flat(b["content"]) for b in blocks], request.get("tools"))
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": "done"}
        if step:
            name, given = ("Bash", {"command": step}) if isinstance(step, str) else step
            block = {"type": "tool_use", "id": f"toolu_{len(blocks)}", "name": name, "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(given)}
        usage = {"input_tokens": 1, "output_tokens": 1}
        message = {"id": f"msg_{len(blocks)}", "type": "message", "role": "assistant"}
        message |= {"model": request["model"], "content": [], "usage": usage}
        reason = "tool_use" if step else "end_turn"
        return [
            {"type": "message_start", "message": message},
            {"type": "content_block_start", "index": 0, "content_block": block},
            {"type": "content_block_delta", "index": 0, "delta": delta},
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage},
            {"type": "message_stop"},
        ]

    def responses(self, request):
        rows = [row for row in request["input"] if row.get("type", "").endswith("_call_output")]
        step = self.next_step([_flat(row["output"]) for row in rows])
        item = {"call_id": f"call_{len(rows)}"}
        usage = {"input_tokens": 7, "output_tokens": 2, "total_tokens": 9}
        given = json.dumps({"cmd": step, "login": False, "yield_time_ms": 30_000})
        if not step:
            content = [{"type": "output_text", "text": "done"}]
            item = {"type": "message", "role": "assistant", "content": content}
        elif request["model"] == "gpt-5.5":
            item |= {"type": "function_call", "name": "exec_command", "arguments": given}
        else:
            script = f"const r = await tools.exec_command({given});"
            script += "text(`${r.output}\\nstatus ${r.exit_code}`)"
            item |= {"type": "custom_tool_call", "name": "exec", "input": script}
        return [
            {"type": "response.output_item.done", "item": item},
            {"type": "response.completed", "response": {"id": f"resp_{len(rows)}", "usage": usage}},
        ]

    def completions(self, request):
        results = [_flat(row["content"]) for row in request["messages"] if row["role"] == "tool"]
        delta = {"role": "assistant", "content": "done"}
        if step := self.next_step(results, request.get("tools")):
            offered = {tool["function"]["name"] for tool in request["tools"]}
            shell = next((name for name in SHELLS if name in offered), None)
            name, given = (shell, {"command": step}) if isinstance(step, str) else step
            given |= {"description": "run"} if "description" in _required(request, name) else {}
            function = {"name": name, "arguments": json.dumps(given)}
            call = {"index": 0, "id": f"call_{len(results)}", "type": "function"}
            delta = {"role": "assistant", "tool_calls": [call | {"function": function}]}
        choice = {"index": 0, "delta": delta, "finish_reason": "tool_calls" if step else "stop"}
        chunk = {"id": "chunk", "object": "chat.completion.chunk", "model": "m", "created": 1}
        usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
        return [{**chunk, "choices": [choice], "usage": usage}, "[DONE]"]

    def gemini(self, request):
        parts = [part for row in request["contents"] for part in row["parts"]]
        found = [
            part["functionResponse"]["response"] for part in parts if "functionResponse" in part
        ]
        step = self.next_step([next(iter(each.values())) for each in found], request.get("tools"))
        call = {"name": "run_shell_command", "args": {"command": step}}
        content = {"role": "model", "parts": [{"functionCall": call} if step else {"text": "done"}]}
        return [{"candidates": [{"content": content, "finishReason": "STOP"}]}]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        route = self.path.partition("?")[0].rpartition("/")[2]
        if route == "systemone":  # Semantic selection: only the second passage is relevant.
            names = json.loads(body)["questions"]
            scores = {name: {"type": "noul", "noul": int(name.endswith("_p2"))} for name in names}
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps({"answers": scores}).encode())
            return
        route = "gemini" if route.endswith(":streamGenerateContent") else route
        if route not in ("messages", "responses", "completions", "gemini"):
            self.send_error(404)
            return
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in getattr(self.server, route)(json.loads(body)):
            name = f"event: {event['type']}\n" if "type" in event else ""
            data = event if isinstance(event, str) else json.dumps(event)
            self.wfile.write(f"{name}data: {data}\n\n".encode())

    def do_GET(self):
        self.send_error(404)

    def log_message(self, *_):
        pass


if __name__ == "__main__":
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    model = Model(json.loads(sys.argv[1]))
    threading.Thread(target=model.serve_forever, daemon=True).start()
    subprocess.run(sys.argv[2:], stdin=subprocess.DEVNULL, stdout=sys.stderr, timeout=150)
    print(json.dumps({"saw": model.saw, "errors": model.errors}))
