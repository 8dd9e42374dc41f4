"""The Runtime's events, in the words of protocol 1."""

from collections.abc import Iterator

from rift.messages import Json
from rift.runtime import events

_PREVIEW = 400
_DIFF_LINES = 200


def translated(event: events.Event) -> Iterator[tuple[str, Json]]:
    match event:
        case events.StepStart(step):
            yield "iteration", {"n": step}
        case events.ReasoningDelta(content):
            yield "thinking", {"text": content}
        case events.TextDelta(content):
            yield "content", {"text": content}
        case events.TextDone(content):
            yield "content_done", {"text": content}
        case events.ToolCallDone(name, call_id, args):
            yield "tool_start", {"name": name, "args": args, "call_id": call_id}
        case events.AfterToolCall(call_id, name, args, result=result):
            preview = result.content[:_PREVIEW]
            yield (
                "tool_result",
                {"name": name, "ok": result.ok, "preview": preview, "call_id": call_id},
            )
            if change := result.change:
                counts = dict(zip(("added", "removed"), change.counts(), strict=True))
                path = args.get("path", change.path)
                yield "edit_diff", {"path": path, **counts, "diff": change.diff(0)[:_DIFF_LINES]}
        case events.PlanChanged(items):
            yield "plan", {"items": items}
        case events.CommandOutput(text=text):
            yield "info", {"text": text}
        case events.AgentStart(tag, model, label):
            yield "subagent_started", {"tag": tag, "model": model, "label": label}
        case events.AgentActivity(tag, text, warn):
            yield "subagent", {"tag": tag, "text": text, "warn": warn}
        case events.AgentEnd(tag, steps):
            yield "subagent_finished", {"tag": tag, "steps": steps}
        case events.JobStart(job_id, command):
            yield "task_started", {"id": job_id, "label": command}
