"""One tool call, from its arguments to its result. Whatever goes wrong, there is a result."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from rift.cancel import Cancel
from rift.errors import Blocked, Cancelled, RiftError, ToolError
from rift.messages import Json, ToolCall
from rift.runtime import aliases, estimate
from rift.runtime.changes import Change
from rift.runtime.events import AfterToolCall, BeforeToolCall
from rift.runtime.tools import Result, Tool, ToolContext

if TYPE_CHECKING:
    from rift.runtime.core import Runtime


def run(
    runtime: "Runtime", call: ToolCall, tools: dict[str, Tool], cancel: Cancel
) -> AfterToolCall:
    context = ToolContext(runtime, cancel, call.id)
    args = call.arguments
    at = runtime.clock()
    duration = 0.0

    def attempt() -> Result:
        nonlocal args, at, duration
        cancel.check()
        tool = _tool(call, tools)
        ignored = ", ".join(aliases.extras(args, tool.parameters))
        given = aliases.checked(args, tool.parameters, strict=tool.kind not in ("read", "internal"))
        event = BeforeToolCall(call.id, tool.name, given, at)
        # The gate comes after the hooks, since they can change the arguments.
        args = (event := runtime.hooks.chain(event, "args", strict=True)).args
        runtime.gate.check(tool, args, context)
        cancel.check()
        runtime.emit(replace(event, at=(at := runtime.clock())))
        try:
            result = _called(tool, args, context)
            return result.noting(f"[Ignored: {ignored}]" * bool(ignored))
        finally:
            duration = runtime.clock() - at

    result = _caught(attempt)
    event = AfterToolCall(call.id, call.name, args, at, result, duration, raw=result.text)
    event = runtime.hooks.chain(event, "result", convert=_as_result)
    # One result may not crowd out the rest, whether or not anything has compacted it.
    text = estimate.clip(event.result.text, runtime.models.window // 3)
    return replace(event, result=replace(event.result, text=text))


def _as_result(value: object, old: Result) -> Result:
    return value if isinstance(value, Result) else replace(old, text=str(value))


def _tool(call: ToolCall, tools: dict[str, Tool]) -> Tool:
    if call.name not in tools:
        raise ToolError(f"There is no tool {call.name}. Use: {', '.join(tools)}.", "unknown_tool")
    if call.fault:
        raise ToolError(f"This call did not run: {call.fault}.", "validation_error")
    return tools[call.name]


def _called(tool: Tool, args: Json, context: ToolContext) -> Result:
    found = tool.call(context, **args)
    if not isinstance(found, Change):
        return _as_result("" if found is None else found, Result(""))
    change = context.runtime.gate.approve(tool, found, context)
    context.cancel_flag.check()
    context.runtime.journal.apply(change)
    text = "{} (+{} -{})".format("Created" if change.old is None else "Changed", *change.counts())
    amended = "The user amended your change, so read the file again." * (change != found)
    return Result(text, note=amended, change=change)


def _caught(attempt: Callable[[], Result]) -> Result:
    try:
        return attempt()
    except ToolError as error:
        return Result(str(error), error.error_type)
    except Blocked as error:
        return Result(str(error) or "Blocked.", "blocked")
    except Cancelled:
        return Result("Cancelled by the user.", "cancelled")
    except (RiftError, OSError) as error:
        return Result(str(error), "tool_error")
    except (Exception, SystemExit) as error:
        return Result(f"The tool crashed: {error!r}", "tool_error")
