"""One turn: ask the model, run its calls, and repeat until it has answered."""

import json
import re
import uuid
from collections import Counter
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from rift.cancel import Cancel
from rift.errors import Blocked, Cancelled, ContextOverflow, ProviderError, RiftError
from rift.messages import Message, ToolCall, Usage
from rift.providers.base import PartialCall, Reply
from rift.runtime import aliases, dispatch, estimate, events, recovery, summary
from rift.runtime.tools import Tool

if TYPE_CHECKING:
    from rift.runtime.core import Runtime

_OVERFLOWS = 3
_NUDGES = 2
_TIMING = re.compile(r"\b\d{1,9}(?:\.\d{1,9})? ?(?:[mµn]?s|sec\w*)\b|\d\d:\d\d:\d\d[.\d]*")
_WARN_AT, _STOP_AT = 3, 5  # Times that one call gives one result, with nothing new between.


@dataclass(frozen=True)
class Outcome:
    reason: str
    detail: str | None = None


@dataclass(frozen=True)
class Response:
    content: str
    outcome: Outcome
    token_usage: Usage | None
    steps: int


class Turn:
    def __init__(self, runtime: "Runtime", cancel: Cancel) -> None:
        self._runtime, self._cancel = runtime, cancel
        self._steps = 0
        self._content = ""
        self._counters: Counter[str] = Counter()
        self._repeats: Counter[int] = Counter()
        self._seen: set[int] = set()

    def run(self, prompt: Message | None) -> Response:
        """Without a prompt, this reports the jobs that have ended. `TurnEnd` is always last."""
        runtime, reason, detail = self._runtime, "error", None
        started = runtime.clock()
        runtime.turn_usage.append(None)
        try:
            self._open(prompt)
            reason = self._loop()
        except Cancelled:
            reason = "cancelled"
        except Blocked as error:
            reason, detail = "interrupted" if self._steps else "guardrail_blocked", str(error)
        except RiftError as error:
            detail = str(error)
        except Exception as error:
            detail = f"Internal error: {error!r}"
        finally:
            runtime.conversation.close_calls()
        runtime.report_context()
        usage, duration = runtime.turn_usage[-1], runtime.clock() - started
        cost, counters = usage.cost if usage else None, dict(+self._counters)
        end = events.TurnEnd(reason, usage, cost, detail, self._steps, duration, counters)
        runtime.hooks.tell(end)
        runtime.emit(end)
        outcome = (
            Outcome("interrupted", reason) if reason == "cancelled" else Outcome(reason, detail)
        )
        return Response(self._content, outcome, usage, self._steps)

    def _open(self, prompt: Message | None) -> None:
        runtime = self._runtime
        runtime.emit(events.TurnStart(prompt.content if prompt else ""))
        info = runtime.models.describe(self._cancel)
        runtime.conversation.close_calls()
        if prompt:
            event = events.BeforePrompt(prompt.content, prompt)
            prompt = runtime.hooks.chain(event, "message", convert=_as_message).message
            if prompt.images and info.vision is False:
                raise RiftError(f"{runtime.model} cannot see images. Choose a model that can.")
        if notices := self._job_notices():
            told = Message("user", "\n\n".join(notices), notice=True, job_notification=True)
            runtime.conversation.add(replace(told, follow_up_exits=0 if prompt else len(notices)))
        if not runtime.parent:
            runtime.journal.begin(len(runtime.messages))
        if prompt:
            runtime.conversation.add(prompt)

    def _loop(self) -> str:
        runtime = self._runtime
        system = runtime.system_prompt()
        while runtime.max_steps is None or self._steps < runtime.max_steps:
            if self._steps:
                self._steer()
            tools = runtime.tools
            reply, stop = self._ask(system, tools)
            for call in reply.tool_calls:
                self._run_call(call, tools)
            self._cancel.check()
            if max(self._repeats.values(), default=0) >= _STOP_AT:
                return "loop"
            if reply.tool_calls:
                continue
            if stop != "completed" or not _is_lost(reply, tools):
                return stop
            if self._counters["lost_replies"] >= _NUDGES:
                return "no_answer"
            self._counters["lost_replies"] += 1
            text = f"[No answer or valid call arrived. Answer, or call one of: {', '.join(tools)}.]"
            runtime.conversation.add(Message("user", text, notice=True))
        return "max_steps"

    def _steer(self) -> None:
        """Add what the user has said since the last step."""
        runtime = self._runtime
        for typed in runtime.steering():
            runtime.emit(events.Steered(typed.content, typed.images))
            event = events.BeforePrompt(typed.content, typed)
            try:
                message = runtime.hooks.chain(event, "message", convert=_as_message).message
            except Blocked as error:
                runtime.host.notify(f"Your message was not sent. {error}", "error")
                continue
            runtime.journal.begin(len(runtime.messages))  # `/rewind` can go back to any prompt.
            runtime.conversation.add(message)

    def _ask(self, system: str, tools: dict[str, Tool]) -> tuple[Message, str]:
        runtime, specs = self._runtime, [tool.spec() for tool in tools.values()]
        context, models = runtime.context, runtime.models
        asked = runtime.hooks.chain(events.BeforeRequest(list(runtime.messages)), "messages")
        prefix = estimate.prefix(system, specs)
        if asked.messages != runtime.messages or prefix != context.prefix:
            runtime.conversation.replace(asked.messages)
            context.prefix = prefix
            context.restart()
        self._steps += 1
        runtime.emit(events.StepStart(self._steps))
        while True:
            view, reply = summary.fitted(runtime, self._cancel), Reply(self._on_delta)
            try:
                models.stream(system, view, specs, reply, self._cancel)
                break
            except ContextOverflow as error:
                self._counters["overflows"] += 1
                if self._counters["overflows"] > _OVERFLOWS or reply.text:
                    raise
                self._believe(error.window, context.raw(view))
            except BaseException as error:
                is_refused = isinstance(error, ProviderError) and "image" in str(error).lower()
                if is_refused and any(each.images for each in view):
                    context.drop_images()  # Or every later request would fail too.
                    if not runtime.messages[-1].is_prompt and not reply.text:
                        continue
                if reply.text:  # What was said stays. Half a call does not.
                    self._content = reply.text
                    runtime.conversation.add(Message("assistant", reply.text, model=models.name))
                raise
        unsure = sum(map(estimate.unsure, view))
        if most := context.estimator.observe(context.raw(view), reply.usage.input_tokens, unsure):
            self._counters["truncations"] += 1
            models.shrink(max(most, 2048))
            said = "The server silently dropped part of the conversation. rift now keeps it within"
            runtime.host.notify(f"{said} {models.window} tokens.", "warning")
        return self._accept(reply, tools), reply.stop

    def _believe(self, window: int | None, raw: int) -> None:
        """The server refused a request that we took to fit."""
        models, estimator = self._runtime.models, self._runtime.context.estimator
        if window and window < models.window:
            models.shrink(window)
        elif estimator.scaled(raw) * 2 < models.window:  # No estimate is that far out.
            models.shrink(max(estimator.scaled(raw), 2048))
        else:
            estimator.distrust()

    def _on_delta(self, kind: str, text: str, call: PartialCall | None) -> None:
        if call:
            self._runtime.emit(events.ToolCallDelta(call.name, call.id, text))
        else:
            self._runtime.emit(
                (events.TextDelta if kind == "text" else events.ReasoningDelta)(text)
            )

    def _accept(self, reply: Reply, tools: dict[str, Tool]) -> Message:
        runtime = self._runtime
        thought, text = recovery.split_thinking(reply.text)
        calls = [call.finished() for call in reply.calls]
        if not calls and tools:
            text, found = recovery.calls_in(text, lambda name: aliases.tool_name(name, tools))
            calls = [ToolCall("", name, arguments) for name, arguments in found]
            self._counters["recovered_calls"] += len(calls)
        taken = runtime.conversation.call_ids
        message = Message(
            "assistant",
            text,
            reasoning=reply.reasoning or thought,
            thinking_blocks=tuple(reply.thinking_blocks),
            tool_calls=tuple(self._mended(call, tools, taken) for call in calls),
            model=runtime.model,
            usage=reply.usage,
        )
        self._content = text or self._content
        runtime.conversation.add(message)
        runtime.spend(reply.usage)
        if message.reasoning:
            runtime.emit(events.ReasoningDone(message.reasoning))
        if reply.text:
            runtime.emit(events.TextDone(text))
        for call in message.tool_calls:
            runtime.emit(events.ToolCallDone(call.name, call.id, call.arguments))
        runtime.emit(events.TokenUsageDone(reply.usage))
        runtime.report_context()
        runtime.hooks.tell(events.AfterResponse(message))
        return message

    def _mended(self, call: ToolCall, tools: dict[str, Tool], taken: set[str | None]) -> ToolCall:
        """Stored this way, so that the model reads its own calls in their right form."""
        if not call.id or call.id in taken:
            call = replace(call, id=f"call_{uuid.uuid4().hex[:12]}")
        taken.add(call.id)
        if not (name := aliases.tool_name(call.name, tools)):
            return call
        arguments = aliases.renamed(call.arguments, tools[name].parameters)
        self._counters["aliased_calls"] += (name, *arguments) != (call.name, *call.arguments)
        return replace(call, name=name, arguments=arguments)

    def _run_call(self, call: ToolCall, tools: dict[str, Tool]) -> None:
        runtime = self._runtime
        event = dispatch.run(runtime, call, tools, self._cancel)
        result = event.result
        self._counters["tool_errors"] += not result.ok
        result = result.noting(
            self._loop_warning(call, event.raw or result.text), *self._job_notices()
        )
        answer = Message("tool", result.content, result.images, usage=result.usage)
        answer = replace(answer, error_type=result.error_type, same_as=result.same_as)
        answer = replace(answer, seen=result.seen)
        runtime.conversation.add(replace(answer, call_id=call.id, name=call.name))
        if result.usage:
            runtime.spend(result.usage)
        runtime.emit(replace(event, result=result))

    def _loop_warning(self, call: ToolCall, raw: str) -> str:
        """`raw` is the tool's own text, since sift shortens a repeat."""
        asked = call.name + " ".join(json.dumps(call.arguments, sort_keys=True).split())
        mark = hash((asked, _TIMING.sub("", raw)))
        if call.name == "task" or mark not in self._seen:
            self._repeats.clear()
        self._seen.add(mark)
        self._repeats[hash(asked)] += 1
        if self._repeats[hash(asked)] < _WARN_AT:
            return ""
        self._counters["repeated_calls"] += 1
        return "[You keep making this call, with the same result. Do something else, or answer.]"

    def _job_notices(self) -> list[str]:
        ended = self._runtime.jobs.take_exits()
        for job in ended:
            facts = (job.exit_status, job.signal, job.duration, job.output_path)
            self._runtime.emit(events.JobExit(job.job_id, job.command, *facts))
        return [job.notice() for job in ended]


def _is_lost(reply: Message, tools: dict[str, Tool]) -> bool:
    """Ollama swallows a call to a tool that it was not given, and sends an empty reply."""
    return bool(tools) and (
        not reply.content.strip() or recovery.looks_like_call(reply.content, tools)
    )


def _as_message(value: object, old: Message) -> Message:
    return value if isinstance(value, Message) else replace(old, content=str(value))
