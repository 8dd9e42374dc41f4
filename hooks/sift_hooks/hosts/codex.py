"""Codex: checks are wrapped before they run, and other direct calls are replaced afterwards."""

import json
import os
import re
import sys

from sift import cuts
from sift.state import spool
from sift.state.collect import collect
from sift_hooks import hosts, results

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathlib import Path

    from sift_hooks.results import Json
    from sift_hooks.setup.parts import Part
    from sift_hooks.setup.site import Site

_TAIL = 1 << 20  # Bytes of the transcript in which a command's own row is looked for.


def has_user_hook() -> bool:
    return results.mentions(os.path.join(Codex().home(), "hooks.json"), " hook codex")


def answer(payload: "Json") -> "Json | None":
    collect()
    if payload["hook_event_name"] == "PreToolUse":
        return _before(payload)
    # In code mode the result goes to a script, and Codex ignores a replacement.
    if payload["hook_event_name"] != "PostToolUse" or payload["tool_use_id"].startswith("exec-"):
        return None
    shown = _after(payload)
    return {"continue": False, "stopReason": shown} if shown else None


def _before(payload: "Json") -> "Json | None":
    from sift_hooks import rewrite

    if payload["tool_name"] != "Bash" or sys.platform == "win32":
        return None
    line = payload["tool_input"]["command"]
    if not (wrapped := rewrite.inert(line, tool="Bash")):
        return None
    from sift_hooks.hosts import codex_rules

    # An allow rule also lifts the sandbox, which a rewritten command would lose or gain.
    if codex_rules.may_match(wrapped, Codex().home(), payload["cwd"]):
        return None
    spool.create()
    decision = {"permissionDecision": "allow", "updatedInput": {"command": wrapped}}
    return {"hookSpecificOutput": {"hookEventName": "PreToolUse", **decision}}


def _after(payload: "Json") -> str | None:
    tool, result = payload["tool_name"], payload["tool_response"]
    fields = {"source": "hook-codex", "tool": tool, "cwd": payload.get("cwd")}
    if tool.startswith("mcp__"):
        [block] = result["content"]
        if result.get("isError") or result.get("structuredContent"):
            return None
        return results.shorter(block["text"], fields | {"kind": "other"}, room=cuts.CODEX_ROOM)
    # A replacement erases the status, so without it there can be none.
    if tool != "Bash" or (status := _status(payload)) is None:
        return None
    fields |= {"command": payload["tool_input"]["command"], "exit_code": status}
    fields["complete"] = not re.search(cuts.CODEX_MARK, result)
    shown = results.shorter(result, fields, room=cuts.CODEX_ROOM)
    return shown and f"Process exited with code {status}\nOutput:\n{shown}"


def _status(payload: "Json") -> int | None:
    with open(payload["transcript_path"], "rb") as file:
        file.seek(max(file.seek(0, os.SEEK_END) - _TAIL, 0))
        lines = file.read().split(b"\n")[:-1]
    for line in reversed(lines):
        if b'"CommandExecution"' in line and payload["tool_use_id"].encode() in line:
            item = json.loads(line)["payload"].get("item", {})
            if item.get("id") == payload["tool_use_id"] and type(item.get("exit_code")) is int:
                return int(item["exit_code"])
    return None


class Codex(hosts.Host):
    name = "codex"
    title = "Codex"
    programs = ("codex",)

    def home(self) -> str:
        return hosts.home("CODEX_HOME", ".codex")

    def parts(self, site: "Site") -> "list[Part]":
        path = site.folder(self, ".codex") / "hooks.json"
        command = site.command("codex", defers=True)
        return [
            site.hook(path, "PreToolUse", "Bash", command),
            site.hook(path, "PostToolUse", "Bash|mcp__.*", command),
        ]

    def instructions(self, site: "Site") -> "Path":
        return site.folder(self, ".") / "AGENTS.md"

    def rtk(self, site: "Site") -> "list[Part]":
        path = site.folder(self, ".codex") / "hooks.json"
        return [
            site.rtk_hook(path, ["hooks", "PreToolUse"]),
            site.rtk_text(self.instructions(site)),
        ]

    def advice(self, site: "Site") -> list[str]:
        return ["Start Codex, open /hooks, and trust sift's two hooks. Until then it skips them."]

    def obstacles(self, site: "Site") -> list[str]:
        from sift_hooks.hosts import codex_trust

        path = site.folder(self, ".codex") / "hooks.json"
        events = codex_trust.untrusted(site, path, self.home())
        return [f"untrusted: open /hooks in Codex and trust {' and '.join(events)}"] * bool(events)

    def sample(self, text: str) -> "Json":
        call = {"tool_name": "mcp__sample__run", "tool_use_id": "sample"}
        result = {"content": [{"type": "text", "text": text}]}
        return {"hook_event_name": "PostToolUse", **call, "tool_response": result}


HOSTS = [Codex()]
