"""From events, and from saved messages, to the blocks of the two panes."""

from collections.abc import Iterable

from rift.extensions.common import text
from rift.hosts.headless import why_stopped
from rift.hosts.tui.blocks import Block
from rift.hosts.tui.pane import Pane
from rift.messages import Json, Message
from rift.runtime import events

_LEVELS = {"info": "muted", "warning": "yellow", "error": "red"}


def checklist(items: Iterable[Json]) -> str:
    return "\n".join(f"{'✓' if item['done'] else '○'} {item['text']}" for item in items)


class Feed:
    def __init__(self, transcript: Pane, activity: Pane) -> None:
        self._transcript, self._activity = transcript, activity
        self.folds_thinking = True
        self._growing: dict[str, Block] = {}  # The reply's text and thinking, and running calls.

    def restore(self, messages: list[Message]) -> None:
        said, done = [], []
        failed = {message.call_id for message in messages if message.error_type}
        for message in messages:
            if message.reasoning:
                said.append(Block("thinking", message.reasoning, folded=self.folds_thinking))
            if message.is_prompt:
                said.append(Block("user", message.content))
            elif message.role == "assistant" and message.content:
                said.append(Block("markdown", message.content))
            for call in message.tool_calls:
                done.append(_called(text.call(call.name, call.arguments), call.id not in failed))
        self._growing.clear()
        self._transcript.reset(said)
        self._activity.reset(done)

    def say(self, kind: str, words: str) -> None:
        self._transcript.blocks.append(Block(kind, words))

    def _log(self, kind: str, words: str, *, folded: bool = False) -> Block:
        self._activity.blocks.append(block := Block(kind, words, gap=False, folded=folded))
        return block

    def _grown(self, kind: str) -> Block:
        if kind not in self._growing:
            self._growing[kind] = Block(kind, "", folded=self.folds_thinking)
            self._transcript.blocks.append(self._growing[kind])
        return self._growing[kind]

    def toggle_thinking(self) -> None:
        self.folds_thinking ^= True
        for block in self._transcript.blocks:
            block.folded = self.folds_thinking

    def add(self, event: events.Event) -> None:
        match event:
            case events.StepStart():
                self._growing.clear()
            case events.TextDelta(content):
                self._grown("markdown").text += content
            case events.ReasoningDelta(content):
                self._grown("thinking").text += content
            case events.ReasoningDone(content):
                self._finish_thinking(content)
            case events.TextDone(content):
                block = self._grown("markdown")
                block.text, block.gap = content, bool(content)
            case events.ToolCallDone(name, call_id, args) if name != "plan":  # That is pinned.
                self._growing[call_id] = self._log("yellow", f"· {text.call(name, args)}")
            case events.AfterToolCall(tool=name) if name != "plan":
                self._finish_call(event)
            case events.TurnEnd() if reason := why_stopped(event):
                self.say("muted" if event.stop_reason == "cancelled" else "red", reason)
            case events.CommandOutput(text=words, syntax=syntax):
                self.say(syntax, words)
            case events.Notify(message, "info") if message.startswith("hook "):
                self._log("muted", f"  {message}")
            case events.Notify(message, level):
                self.say(_LEVELS.get(level, "yellow"), message)
            case events.JobExit(name, command, status):
                self.say(
                    "muted", f"[task notification] {name}: {text.first_line(command)} ({status})"
                )
            case events.AgentStart(tag, model, label):
                self._log("purple", f"◆ {tag} ({model}): {label}")
            case events.AgentActivity(tag, words, warn):
                self._log("yellow" if warn else "muted", f"  {tag}: {words}")
            case events.AgentEnd(tag, steps):
                self._log("purple", f"◆ {tag} ended, in {steps} steps")

    def _finish_thinking(self, content: str) -> None:
        """Thinking that came inside the text is known only now, and goes above it."""
        reply, thought = self._growing.get("markdown"), "thinking" in self._growing
        if reply and not thought:
            reply.kind, self._growing["thinking"] = "thinking", self._growing.pop("markdown")
        self._grown("thinking").text = content

    def _finish_call(self, event: events.AfterToolCall) -> None:
        blocks, result = self._activity.blocks, event.result
        shown = [_called(text.call(event.tool, event.args), result.ok)]
        if result.change:
            shown.append(
                Block("diff", "\n".join(result.change.diff(1)).rstrip(), gap=False, folded=True)
            )
        rows = result.content.strip().split("\n")
        if result.change and result.note:
            rows = result.note.split("\n")[:4]
        else:  # How a command ended, or why a call failed.
            rows = rows[-3:] if "command" in result.origin else rows[:2] * (not result.ok)
        shown += (Block("brief", f"  {text.first_line(row)}", gap=False) for row in rows)
        running = self._growing.pop(event.call_id, None)
        at = blocks.index(running) if running in blocks else len(blocks)
        blocks[at : at + 1] = shown


def _called(line: str, ok: bool) -> Block:
    return Block("text" if ok else "red", f"{'✓' if ok else '✗'} {line}", gap=False)
