"""Leads a model that cannot use tools through a task, one plain question at a time.

This file decides when. `steps` does the leading, and each of its calls passes the gate as any does.
"""

import os
from dataclasses import dataclass, field
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from rift.errors import Blocked, ConfigurationError
from rift.messages import Message
from rift.runtime.core import Runtime
from rift.runtime.events import AfterToolCall, BeforeStep, BeforeToolCall, BeforeTurnEnd
from rift.runtime.extension import Registrar

if TYPE_CHECKING:
    from rift.extensions.guide.steps import Guide

MODES = ("auto", "always", "never")
TINY = 5e9  # Parameters. Such a model seldom recovers from a mistake, so it is helped at its first.
_NOT_MISTAKES = (None, "blocked", "cancelled", "interrupted")
_NO_SUCH_COMMAND = 127


@dataclass
class _Watch:
    """What one conversation's model has been seen to do."""

    prompt: Message | None = None
    guide: "Guide | None" = None
    has_slipped: bool = False
    has_changed_files: bool = False
    has_run_commands: bool = False
    read_paths: set[str] = field(default_factory=set)
    guided_models: set[str] = field(default_factory=set)  # Tiny ones that have needed it before.
    unguidable_models: set[str] = field(default_factory=set)  # Their servers ignore a schema.


class Watcher:
    def __init__(self, mode: str) -> None:
        self._mode = mode
        self._watches: WeakKeyDictionary[Runtime, _Watch] = WeakKeyDictionary()

    def _watch(self, runtime: Runtime) -> _Watch:
        """Each new prompt starts afresh, but for what is known of the model."""
        watch = self._watches.setdefault(runtime, _Watch())
        prompt = next((each for each in reversed(runtime.messages) if each.is_prompt), None)
        if prompt is not watch.prompt:
            watch.prompt = prompt
            watch.guide = None
            watch.has_slipped = watch.has_changed_files = watch.has_run_commands = False
        return watch

    def before_step(self, event: BeforeStep, runtime: Runtime) -> Message | None:
        watch = self._watch(runtime)
        if not watch.guide:
            has_slipped = watch.has_slipped or event.lost_replies > 0
            is_known = self._mode == "always" or runtime.model in watch.guided_models
            if is_known or (has_slipped and _is_tiny(runtime)):
                self._take_over(watch, runtime)
        return watch.guide.next_reply() if watch.guide else None

    def before_tool_call(self, event: BeforeToolCall, runtime: Runtime) -> None:
        """A tiny model may not change a file blindly, or make a twin of one that is elsewhere."""
        watch = self._watch(runtime)
        if watch.guide or event.tool not in ("edit", "write") or not _is_tiny(runtime):
            return
        from rift.extensions.guide.project import paths_of

        path = os.path.normpath(os.path.join(runtime.cwd, event.args["path"]))
        name = os.path.basename(path)
        prompt = watch.prompt or Message("user")
        if os.path.exists(path):
            is_blind = path not in watch.read_paths and f"[{name}]" not in prompt.attached
        else:
            twins = [each for each in paths_of(runtime) if os.path.basename(each) == name]
            is_blind = bool(twins) and event.args["path"] not in prompt.content
        if is_blind and self._can_guide(watch, runtime):
            watch.has_slipped = True
            raise Blocked(f"Read {name} before you change it.")

    def after_tool_call(self, event: AfterToolCall, runtime: Runtime) -> None:
        watch, result = self._watch(runtime), event.result
        if event.tool == "read" and result.ok:
            watch.read_paths.add(os.path.normpath(os.path.join(runtime.cwd, event.args["path"])))
        watch.has_changed_files |= result.change is not None
        if "exit_code" in result.origin:
            watch.has_run_commands = True
            watch.has_slipped |= result.origin["exit_code"] == _NO_SUCH_COMMAND
        else:
            watch.has_slipped |= result.error_type not in _NOT_MISTAKES

    def before_turn_end(self, event: BeforeTurnEnd, runtime: Runtime) -> str | None:
        watch = self._watch(runtime)
        if watch.guide or not self._has_failed(event, watch, runtime):
            return None
        self._take_over(watch, runtime)
        return "[That did not do it. rift leads from here.]" if watch.guide else None

    def turn_end(self, _: object, runtime: Runtime) -> None:
        self._watches.setdefault(runtime, _Watch()).guide = None

    def _has_failed(self, end: BeforeTurnEnd, watch: _Watch, runtime: Runtime) -> bool:
        if end.reason in ("no_answer", "nothing_ran", "loop"):  # Hosted models have no known size.
            return runtime.models.info.parameters is not None
        return (
            end.reason == "completed"
            and _is_tiny(runtime)
            and _is_only_talk(end.answer, watch, runtime)
        )

    def _can_guide(self, watch: _Watch, runtime: Runtime) -> bool:
        if not watch.prompt or watch.prompt.images or runtime.model in watch.unguidable_models:
            return False
        # A turn that reports a background task comes after its prompt was dealt with.
        is_follow_up = any(each.follow_up_exits for each in _since(watch.prompt, runtime))
        return "read" in runtime.tools and not is_follow_up

    def _take_over(self, watch: _Watch, runtime: Runtime) -> None:
        from rift.extensions.guide.asking import Unguidable
        from rift.extensions.guide.steps import Guide

        if not watch.prompt or not self._can_guide(watch, runtime):
            return
        try:
            watch.guide = Guide(runtime, watch.prompt)
        except Unguidable:
            watch.unguidable_models.add(runtime.model)
            return
        if self._mode == "auto" and runtime.model not in watch.guided_models:
            said = f"{runtime.model} is struggling with its tools, so rift leads it step by step."
            runtime.host.notify(said, source="guide")
        if _is_tiny(runtime):
            watch.guided_models.add(runtime.model)


def _since(prompt: Message, runtime: Runtime) -> list[Message]:
    at = next(at for at, each in enumerate(runtime.messages) if each is prompt)
    return runtime.messages[at:]


def _is_tiny(runtime: Runtime) -> bool:
    return (runtime.models.info.parameters or TINY) < TINY


def _is_only_talk(answer: str, watch: _Watch, runtime: Runtime) -> bool:
    """Whether the model spoke of the project without looking, or of a change without making it."""
    from rift.extensions.guide.project import Project
    from rift.extensions.guide.request import IS_QUESTION

    request = watch.prompt.content if watch.prompt else ""
    if watch.has_changed_files:
        return False
    if IS_QUESTION.search(request) and watch.read_paths:
        return False
    if "```" in answer:
        return True
    if watch.has_run_commands and not watch.read_paths:
        return False
    return bool(watch.read_paths) or Project(runtime).is_subject_of(f"{request}\n{answer}")


def setup(rig: Registrar) -> None:
    rig.setting("mode", "auto")
    mode = str(rig.settings["mode"]).lower()
    if mode not in MODES:
        raise ConfigurationError(f"guide.mode must be one of {', '.join(MODES)}")
    if mode == "never":
        return
    watcher = Watcher(mode)
    rig.on("before_step", watcher.before_step)
    rig.on("before_tool_call", watcher.before_tool_call)
    rig.on("after_tool_call", watcher.after_tool_call)
    rig.on("before_turn_end", watcher.before_turn_end)
    rig.on("turn_end", watcher.turn_end)
