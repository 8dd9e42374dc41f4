"""Tool results go through one resident sift, and one that repeats becomes a line."""

import json
import queue
import re
import subprocess
import sys
import threading
import time
from contextlib import suppress
from dataclasses import replace
from weakref import WeakKeyDictionary

from rift.cancel import TICK, Cancel
from rift.errors import ToolError
from rift.messages import Json
from rift.runtime import processes
from rift.runtime.core import Runtime
from rift.runtime.events import AfterToolCall, TokensSaved
from rift.runtime.extension import Registrar
from rift.runtime.processes import Process
from rift.runtime.tools import Result, Tool, ToolContext, schema

UNCHANGED = "[Same result as your earlier identical call.]"
# -P keeps a folder named sift in the project from being run in its place.
_SIFT = [sys.executable, "-P", "-E", "-m", "sift"]


class Child:
    """Started on first use, and again after it has died, hung or said something senseless."""

    def __init__(self, runtime: Runtime, argv: list[str], seconds: float) -> None:
        self._runtime, self._argv, self._seconds = runtime, argv, seconds
        self._process: Process | None = None
        self._turn = threading.Lock()

    def ask(self, request: Json, cancel: Cancel) -> Json | None:
        line = json.dumps({"version": 2, **request}, ensure_ascii=False).encode(errors="replace")
        replies: queue.SimpleQueue[Json | None] = queue.SimpleQueue()

        def exchange() -> None:
            found = None
            with self._turn, suppress(OSError, ValueError, TypeError):
                process = self.start()
                assert process.stdin
                assert process.stdout
                process.stdin.write(line + b"\n")
                process.stdin.flush()
                found = dict(json.loads(process.stdout.readline()))
            replies.put(found)

        threading.Thread(target=exchange, daemon=True).start()
        deadline, reply = time.monotonic() + self._seconds, None
        while time.monotonic() < deadline and not cancel.is_set():
            with suppress(queue.Empty):
                reply = replies.get(timeout=TICK)
                break
        if not reply or not isinstance(reply.get("text", reply.get("error")), str):
            self.stop()
            return None
        return reply

    def start(self) -> Process:
        if self._process is None or self._process.poll() is not None:
            self.stop()
            argv = [*self._argv, "compact", "--protocol=json-v2"]
            pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.DEVNULL}
            self._process = processes.start(argv, env=self._runtime.env, **pipes)
        return self._process

    def stop(self) -> None:
        process, self._process = self._process, None
        if process:
            processes.kill(process)
            assert process.stdin
            with suppress(OSError):  # What it never read would be flushed later, with a traceback.
                process.stdin.close()


class Compactor:
    def __init__(self, rig: Registrar) -> None:
        self._root, self._settings = rig.runtime, rig.settings
        self.child = Child(rig.runtime, rig.settings["command"] or _SIFT, rig.settings["timeout"])
        self._saved = 0
        # For each conversation and call: the id and the hash of its last whole result.
        self._last: WeakKeyDictionary[Runtime, dict[str, tuple[str, int]]] = WeakKeyDictionary()

    def after_tool_call(self, event: AfterToolCall, runtime: Runtime) -> Result | None:
        result = event.result
        if not result.origin:
            return None
        known = self._last.setdefault(runtime, {})
        call = event.tool + json.dumps(event.args, sort_keys=True)
        earlier, digest = known.get(call, ("", 0))
        if digest == hash(result.content) and runtime.context.holds(earlier):
            if len(result.text) > 2 * len(UNCHANGED):
                seen = tuple(replace(each, leans_on=earlier) for each in result.seen)
                return replace(result, text=UNCHANGED, same_as=earlier, seen=seen)
        else:
            known[call] = event.call_id, hash(result.content)
        return self._compacted(event, runtime)

    def _compacted(self, event: AfterToolCall, runtime: Runtime) -> Result | None:
        result = event.result
        budget = self._settings["max_tokens"] or min(runtime.models.window // 8, 4000)
        request: Json = {"text": result.text, "tool": event.tool}
        request |= {"source": "rift", "cwd": runtime.cwd}
        if result.origin.get("kind") != "file":  # A read has been paged already.
            request["max_tokens"] = max(budget, 64)
        reply = self.child.ask(request | result.origin, runtime.cancel_flag)
        if not reply or "error" in reply:
            return None
        if (saved := reply["input_tokens"] - reply["output_tokens"]) > 0:
            self._saved += saved
            self._root.emit(TokensSaved(self._saved))
        return replace(result, text=reply["text"])

    def recall(
        self, context: ToolContext, id: str, offset: int = 1, limit: int = 100, grep: str = ""
    ) -> Result:
        """Only this conversation's own originals: others may be from any project."""
        name = id.split()[-1] if id.split() else ""
        cited = "\n".join(each.content for each in context.runtime.messages if each.role == "tool")
        if not re.fullmatch(r"\w{12,}", name) or f"sift recall {name}" not in cited:
            raise ToolError("No output was cut under that id.")
        request = {"recall": name, "from": max(offset, 1), "lines": min(max(limit, 1), 1000)}
        reply = self.child.ask(request | {"grep": grep or None}, context.cancel_flag)
        if not reply or "error" in reply:
            raise ToolError(reply["error"] if reply else "sift did not answer.")
        note = f"[More from line {reply['next']}]" if reply.get("next") else ""
        return Result(reply["text"], note=note)


def setup(rig: Registrar) -> None:
    for key, default in {
        "enabled": True,
        "max_tokens": None,
        "timeout": 10,
        "command": None,
    }.items():
        rig.setting(key, default)
    if not rig.settings["enabled"]:
        return
    compactor = Compactor(rig)
    rig.on("after_tool_call", compactor.after_tool_call)
    rig.on("session_end", lambda *_: compactor.child.stop())
    parameters = schema(id=str, offset_=int, limit_=int, grep_=str)
    description = "Read lines of output that was cut, by the id after `sift recall`."
    rig.tool(Tool("recall", description, compactor.recall, parameters, "internal"))
