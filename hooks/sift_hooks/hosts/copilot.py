"""GitHub Copilot CLI: a postToolUse hook."""

import json
import os
import re

from sift_hooks import hosts, results

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathlib import Path

    from sift_hooks.results import Json
    from sift_hooks.setup.parts import Part
    from sift_hooks.setup.site import Site

_LIMIT = 19_000  # Bytes. At about 20 KB Copilot saves a result, and shows 500 characters.
_FINISHED = r"(?s)(.*)(<shellId: \S+ completed with exit code (-?\d{1,10})>)"
# A command could print this too, so the file must be one that Copilot would have named.
_SAVED = (
    r"Output too large to read at once \(.+?\)\. Saved to: (.*\d-copilot-tool-output-[\w-]+\.txt)\n"
)


def has_user_hook() -> bool:
    return os.path.exists(os.path.join(Copilot().home(), "hooks", "sift.json"))


def answer(payload: "Json") -> "Json | None":
    tool = payload["toolName"]
    given = payload["toolArgs"]
    result = payload["toolResult"]
    given = json.loads(given) if isinstance(given, str) else given
    text = result["textResultForLlm"]
    fields = {"source": "hook-copilot", "tool": tool, "cwd": payload.get("cwd")}
    if result["resultType"] != "success":
        return None
    if tool == "bash":
        shown = _command(text, fields | {"command": given["command"]})
    elif tool in ("grep", "rg", "glob"):
        kind = "search" if given.get("output_mode") == "content" else "listing"
        shown = results.shorter(text, fields | {"kind": kind})
    else:  # An MCP tool is named SERVER-TOOL.
        shown = results.shorter(text, fields | {"kind": "other"}) if "-" in tool else None
    return {"modifiedResult": {**result, "textResultForLlm": shown}} if shown else None


def _command(text: str, fields: "Json") -> str | None:
    if not (finished := re.fullmatch(_FINISHED, text)):
        return None
    body = finished[1]
    status = finished[2]
    fields["exit_code"] = int(finished[3])
    if saved := re.match(_SAVED, body):
        whole = results.saved_output(saved[1])
        fields["max_bytes"] = _LIMIT
        footer = f"[Full output: {saved[1]}]"
        shown = whole and results.shorter(whole, fields, host_text=body, footer=footer)
    else:
        shown = results.shorter(body, fields)
    return shown and shown.removesuffix("\n") + f"\n{status}"


class Copilot(hosts.Host):
    name = "copilot"
    title = "Copilot CLI"
    programs = ("copilot",)

    def home(self) -> str:
        return hosts.home("COPILOT_HOME", ".copilot")

    def parts(self, site: "Site") -> "list[Part]":
        path = site.folder(self, ".github") / "hooks/sift.json"
        command = site.command("copilot", defers=True, powershell=True)
        entry = {"type": "command", "command": command, "timeoutSec": 10}
        return [site.entry(path, ["hooks", "postToolUse"], entry, start={"version": 1})]

    def instructions(self, site: "Site") -> "Path":
        return site.folder(self, ".github") / "copilot-instructions.md"

    def rtk(self, site: "Site") -> "list[Part]":
        path = site.folder(self, ".github") / "hooks/rtk-rewrite.json"
        hooks = [site.rtk_hook(path, ["hooks", event]) for event in ("PreToolUse", "preToolUse")]
        return [*hooks, site.rtk_text(self.instructions(site))]

    def advice(self, site: "Site") -> list[str]:
        return ["Trust this folder when Copilot asks."] if site.project else []

    def sample(self, text: str) -> "Json":
        text += "<shellId: 0 completed with exit code 0>"
        result = {"resultType": "success", "textResultForLlm": text}
        return {"toolName": "bash", "toolArgs": {"command": "cargo test"}, "toolResult": result}


HOSTS = [Copilot()]
