"""Claude Code: a mod, and a PostToolUse hook that acts only where the mod does not run."""

import os
import re
import sys

from sift import cuts
from sift.errors import SiftError
from sift_hooks import hosts, results

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathlib import Path

    from sift_hooks.results import Json
    from sift_hooks.setup.parts import Part
    from sift_hooks.setup.site import Site

SOURCE = "hook-claude"
MOD_MARK = "SIFT_CLAUDE_MOD"  # The mod sets this once it knows that it can do the work.
PREFIX_KEY = "CLAUDE_CODE_SHELL_PREFIX"
PREFIX_FILE = "sift-shell-prefix"
# The host's own lines come before and after what the command printed.
_RESULT = r"(?s)(Exit code (\d{1,10})\n)?(.*?)(\n+<system-reminder>\n.*</system-reminder>\s*)?"


def answer(payload: "Json") -> "Json | None":
    if payload["hook_event_name"] == "session.append":
        content = _content(payload)
        return {"content": content} if content else None
    if payload["hook_event_name"] != "PostToolUse" or MOD_MARK in os.environ:
        return None
    if not (output := _response(payload)):
        return None
    return {"hookSpecificOutput": {"hookEventName": "PostToolUse", "updatedToolOutput": output}}


def _fields(payload: "Json") -> "Json | None":
    """None for a tool whose result is not ours to change."""
    tool, given = payload["tool_name"], payload["tool_input"]
    fields = {"source": SOURCE, "tool": tool, "cwd": payload.get("cwd")}
    if tool == "Bash":
        if os.environ.get(PREFIX_KEY, "").endswith(PREFIX_FILE):
            from sift_hooks.hosts import claude_shell

            if claude_shell.origin_for(given["command"]):
                return None
        return fields | {"command": given["command"]}
    if tool in ("Grep", "Glob"):
        return fields | {"kind": "search" if given.get("output_mode") == "content" else "listing"}
    return fields | {"kind": "other"} if tool.startswith("mcp__") else None


def _content(payload: "Json") -> "str | list[Json] | None":
    """From the mod: the block that the model is about to get, and the tool's own result."""
    content, failed = payload["block"]["content"], payload["block"].get("is_error")
    if not (fields := _fields(payload)) or (failed and "command" not in fields):
        return None
    if isinstance(content, list):
        return results.shorter_blocks(content, fields)
    result = payload.get("result") or {}
    parts = re.fullmatch(_RESULT, content)
    assert parts
    status, code, text, reminder = parts.groups("")
    if "command" in fields:
        if bool(failed) != bool(status) or not _is_finished(result):
            return None  # A refusal also arrives as an error, but with no status.
        fields["exit_code"] = int(code) if failed else _success(result)
        fields["complete"] = not (failed and re.search(cuts.CLAUDE_MARK, text))
    if text.startswith("<persisted-output>"):
        shown = _whole(result, fields, text)
    else:
        shown = results.shorter(text, fields)
    return shown and status + shown + reminder


def _response(payload: "Json") -> "Json | list[Json] | None":
    """From PostToolUse. Claude Code ignores anything but the whole of the tool's own shape."""
    result = payload["tool_response"]
    if not (fields := _fields(payload)):
        return None
    if isinstance(result, list):
        return results.shorter_blocks(result, fields)
    if "command" not in fields:
        if result.get("content"):
            shown = results.shorter(result["content"], fields)
            return {**result, "content": shown} if shown else None
        shown = results.shorter("\n".join(result["filenames"]), fields)
        return {**result, "filenames": shown.split("\n")} if shown else None
    if not _is_finished(result):
        return None
    fields["exit_code"] = _success(result)
    if "persistedOutputPath" in result:
        shown = _whole(result, fields, result["stdout"][: cuts.CLAUDE_PREVIEW])
    else:
        shown = results.shorter(result["stdout"], fields)
    # With these left in, the replacement would be shown as a preview.
    rest = {key: value for key, value in result.items() if not key.startswith("persistedOutput")}
    return {**rest, "stdout": shown} if shown else None


def _is_finished(result: "Json") -> bool:
    return not any(map(result.get, ("interrupted", "isImage", "backgroundTaskId")))


def _success(result: "Json") -> int | None:
    return None if "returnCodeInterpretation" in result else 0  # As for diff's status 1.


def _whole(result: "Json", fields: "Json", preview: str) -> str | None:
    path = result.get("persistedOutputPath", "")
    text = results.saved_output(path)
    shown = text and results.shorter(text, fields, host_text=preview)
    return shown and f"{shown.rstrip()}\n[Full output: {path}]"


class Claude(hosts.Host):
    name = "claude"
    title = "Claude Code"
    programs = ("claude",)

    def home(self) -> str:
        return hosts.home("CLAUDE_CONFIG_DIR", ".claude")

    def parts(self, site: "Site") -> "list[Part]":
        folder = site.folder(self, ".claude")
        mod, settings = folder / "skills/sift", folder / "settings.json"
        command = site.command("claude")
        if sys.platform != "win32":  # Spares each tool call a start of Python.
            command = f'test -n "${MOD_MARK}" || {command}'
        parts = [
            site.json(mod / ".claude-plugin/plugin.json", {"name": "sift", "version": "1.0.0"}),
            site.json(mod / "hooks/hooks.json", {"modules": ["./register.js"]}),
            site.plugin(mod / "hooks/register.js", "claude.js"),
            site.hook(settings, "PostToolUse", "Bash|Grep|Glob|mcp__.*", command),
        ]
        prefix = folder / PREFIX_FILE
        if site.shell_prefix and (site.project or sys.platform == "win32"):
            raise SiftError("--shell-prefix is for a user's own settings, on Linux and macOS")
        if site.shell_prefix or prefix.exists():
            parts.append(site.plugin(prefix, "claude-shell.sh"))
            parts.append(site.setting(settings, ["env", PREFIX_KEY], str(prefix)))
        return parts

    def instructions(self, site: "Site") -> "Path":
        return site.folder(self, ".") / "CLAUDE.md"

    def rtk(self, site: "Site") -> "list[Part]":
        folder = site.folder(self, ".claude")
        return [
            site.rtk_hook(folder / "settings.json", ["hooks", "PreToolUse"]),
            site.rtk_hook(folder / "settings.local.json", ["hooks", "PreToolUse"]),
            site.rtk_text(self.instructions(site)),
        ]

    def advice(self, site: "Site") -> list[str]:
        return ["Trust this folder when Claude Code asks."] if site.project else []

    def obstacles(self, site: "Site") -> list[str]:
        settings = site.folder(self, ".claude") / "settings.json"
        is_off = site.value(settings, ["disableAllHooks"])
        return [f"disabled: {settings} sets disableAllHooks"] * bool(is_off)

    def sample(self, text: str) -> "Json":
        call = {"tool_name": "Bash", "tool_input": {"command": "cargo test"}}
        return {"hook_event_name": "PostToolUse", **call, "tool_response": {"stdout": text}}


HOSTS = [Claude()]
