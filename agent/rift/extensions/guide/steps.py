"""The steps of a guided turn: look, test, change one piece, and test again.

Each step is a generator that yields a reply for the conversation. When it goes on, that reply's
calls have run.
"""

import json
import re
import shlex
from collections.abc import Generator, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePosixPath
from typing import TypeVar

from rift.errors import GaveUp
from rift.extensions.common import syntax
from rift.extensions.guide import checks, merging, request, wording
from rift.extensions.guide.asking import TEXT, Asker, one_of
from rift.extensions.guide.project import Piece, Project, is_test
from rift.messages import Json, Message, ToolCall
from rift.runtime import estimate
from rift.runtime.core import Runtime

Found = TypeVar("Found")
Steps = Generator[Message, None, Found]

SHOWN_TOKENS = 1500  # Of files. More distracts a small model.
ATTEMPTS = 6  # At making the tests pass.
MOST_FILES = 5  # That one attempt changes.
_REWRITES = 3
_OUTPUT_TOKENS = 400
_NOT_INSTALLED = re.compile(r"No module named '?pytest|\[exit 127\]")


@dataclass(frozen=True)
class _Run:
    """A command that has run."""

    command: str
    output: str
    has_passed: bool


class Guide:
    def __init__(self, runtime: Runtime, prompt: Message, *, has_changes: bool) -> None:
        """Asks the first question, so a server that cannot be guided shows before any call."""
        self._runtime = runtime
        self._request = estimate.clip(prompt.content, runtime.models.window // 8)
        self._background = _background(runtime, prompt)
        self._has_changes = has_changes  # The model has made some by itself.
        self._asker = Asker(runtime)
        self._project = Project(runtime)
        self._shown: list[Piece] = []
        self._read: set[str] = set()
        self._wanted = ""  # Paths that the model asked for, or that were changed.
        self._failure: _Run | None = None
        self._originals: dict[str, str] = {}  # Of each changed file, by path.
        self._plans: list[str] = []
        self._steps = self._all(self._kind())

    def next_reply(self) -> Message:
        try:
            reply = next(self._steps)
        except StopIteration as end:
            reply = Message("assistant", end.value or "")
        except GaveUp:
            self._runtime.spend(self._asker.take_usage())
            raise
        return replace(reply, usage=self._asker.take_usage())

    def _kind(self) -> str:
        tools = () if self._runtime.gate.read_only else self._runtime.tools
        kinds = request.possible_kinds(
            self._request, can_edit="edit" in tools, can_run="bash" in tools
        )
        question = wording.which_kind(self._request, kinds)
        kind = str(self._asker.choose([question], kind=one_of(kinds))["kind"])
        is_asked = request.IS_QUESTION.search(self._request)
        if "edit" in kinds and kind != "rename" and self._files_to_create() and not is_asked:
            return "edit"
        return kind

    def _all(self, kind: str) -> Steps[str]:
        """Gives the answer."""
        if kind == "command":
            command = self._asker.choose([self._brief(wording.WHICH_COMMAND)], command=TEXT)
            self._failure = yield from self._run(command["command"])
        elif kind == "question":
            yield from self._look()
            yield from self._look_further()
        else:
            return (yield from self._change_and_test(kind))
        return self._asker.write([self._brief(wording.ANSWER)], 600)

    def _brief(self, question: str) -> str:
        parts = [*map(wording.shown, self._shown), *self._background]
        if run := self._failure:
            verb = "prints" if run.has_passed else "fails"
            parts.append(f"`{run.command}` {verb}:\n{wording.fenced(run.output)}")
        return "\n\n".join([*parts, f"Request: {self._request}", question])

    def _call(self, calls: Sequence[tuple[str, Json]], text: str = "") -> Steps[list[Message]]:
        """Gives the results."""
        if not calls:
            return []
        made = tuple(ToolCall("", name, arguments) for name, arguments in calls)
        yield Message("assistant", text, tool_calls=made)
        return [each for each in self._runtime.messages if each.role == "tool"][-len(calls) :]

    def _run(self, command: str) -> Steps[_Run]:
        [result] = yield from self._call([("bash", {"command": command})])
        if result.error_type == "blocked":
            raise GaveUp(result.content)
        return _Run(command, estimate.clip(result.content, _OUTPUT_TOKENS), not result.error_type)

    def _look(self) -> Steps[None]:
        """Read the pieces that best match the request and the failure, as far as they fit."""
        self._project = Project(self._runtime)
        output = self._failure.output if self._failure else ""
        room = min(SHOWN_TOKENS, self._runtime.models.window // 4)
        chosen: list[Piece] = []
        for piece in self._project.ranked(f"{self._request}\n{output}\n{self._wanted}")[:40]:
            size = estimate.text(wording.shown(piece))
            parts_of_file = sum(each.path == piece.path for each in chosen)
            if size <= room and parts_of_file < 3:
                room -= size
                chosen.append(piece)
        unread = [piece for piece in chosen if piece.label not in self._read]
        results = yield from self._call([("read", _range(piece)) for piece in unread])
        pairs = zip(unread, results, strict=True)
        self._read |= {piece.label for piece, result in pairs if not result.error_type}
        readable = [piece for piece in chosen if piece.label in self._read]
        # What may be changed comes last, next to the question, and its change spoils no cache.
        self._shown = sorted(
            readable, key=lambda each: (not is_test(each.path), each.path, each.start)
        )

    def _look_further(self) -> Steps[None]:
        """Where the project does not fit, the model may name a file that the ranking missed."""
        shown = {piece.path for piece in self._shown}
        ranked = dict.fromkeys(piece.path for piece in self._project.ranked(self._request))
        others = [path for path in ranked if path not in shown][:20]
        if not others:
            return
        question = self._brief(wording.WHICH_TO_READ.format(paths=", ".join(others)))
        path = self._asker.choose([question], file=one_of([wording.NO_FILE, *others]))["file"]
        if path != wording.NO_FILE:
            self._wanted += f" {path}"
            yield from self._look()

    def _change_and_test(self, kind: str) -> Steps[str]:
        before = yield from self._first_test()
        may_be_done = self._has_changes and request.TESTS_FAIL.search(self._request)
        if may_be_done and before and before.has_passed:
            return f"`{before.command}` passes."
        was_failing = before is not None and not before.has_passed
        is_the_goal = was_failing and bool(request.ABOUT_TESTS.search(self._request))
        self._failure = before if is_the_goal else None
        is_renamed = kind == "rename" and (yield from self._rename())
        if not is_renamed:
            yield from self._look()
            yield from self._look_further()
            yield from self._change(only_one=is_the_goal)
        if before is None:
            return self._report("No test was run.")
        for attempt in range(1, ATTEMPTS + 1):
            after = yield from self._run(before.command)
            if after.has_passed:
                return self._report(f"`{after.command}` passes.")
            if was_failing and not is_the_goal:
                return self._report(f"`{after.command}` fails, as it did before the change.")
            if attempt == ATTEMPTS:
                break
            # A small model does better with a fresh try than with its own mistakes piled up.
            if is_the_goal and attempt % 2 == 0:
                yield from self._start_again()
                after = before
            self._failure = after
            self._asker.temperature = min(0.3 * attempt, 0.9)
            yield from self._look()
            yield from self._change(only_one=True)
        raise GaveUp(
            f"`{before.command}` still fails after {ATTEMPTS} tries. /undo takes them back."
        )

    def _first_test(self) -> Steps[_Run | None]:
        """None if the project has no tests that can be run."""
        command = checks.find(self._request, self._project.texts, self._runtime.env.get("PATH"))
        if not command or "bash" not in self._runtime.tools:
            return None
        try:
            run = yield from self._run(command)
        except GaveUp:
            return None  # The user would rather not, which is no reason to stop.
        return None if _NOT_INSTALLED.search(run.output) else run

    def _report(self, tests: str) -> str:
        return " ".join([*self._plans[-1:], f"Changed {', '.join(self._originals)}.", tests])

    def _files_to_create(self) -> list[str]:
        return request.files_to_create(self._request, self._project, self._runtime.cwd)

    def _change(self, *, only_one: bool) -> Steps[None]:
        """Change one piece, and then any other that the model says must follow."""
        changed: list[str] = []
        while len(changed) < MOST_FILES:
            targets = self._targets(changed)
            choices = list(targets)
            question = wording.WHICH_FILE
            if changed and not self._files_to_create():
                if only_one or not targets:
                    return
                question = wording.WHAT_IS_LEFT.format(changed=", ".join(changed))
                choices.insert(0, wording.NO_FILE)
            elif not targets or not (only_one or self._files_to_create()):
                choices.append(wording.NEW_FILE)
            talk = [self._brief(question)]
            choice = self._asker.choose(talk, plan=TEXT, file=one_of(choices))
            if choice["file"] == wording.NO_FILE:
                return
            talk.append(json.dumps(choice, ensure_ascii=False))
            piece = targets.get(choice["file"]) or self._new_file(talk)
            if (yield from self._rewrite(piece, talk, choice["plan"], must_change=not changed)):
                self._wanted += f" {piece.path}"
                yield from self._look()
            elif not changed and not only_one:
                raise GaveUp(f"The model wrote no usable change to {piece.path}.")
            changed.append(piece.path)

    def _targets(self, changed: list[str]) -> dict[str, Piece]:
        """By label. A failing test is not to be mended by changing the test."""
        pieces = [Piece(path, "") for path in self._files_to_create()]
        if not (pieces and changed):
            is_guarded = not request.WANTS_TESTS.search(self._request)
            sources = [each for each in self._shown if not (is_guarded and is_test(each.path))]
            pieces += filter(self._may_follow, sources) if changed else sources or self._shown
        return {piece.label: piece for piece in pieces if piece.path not in changed}

    def _may_follow(self, piece: Piece) -> bool:
        """Whether there is a reason for a further change. Asked openly, a model finds one."""
        texts = self._project.texts
        gone: set[str] = set()
        for path, old in self._originals.items():
            names = {each.name for each in syntax.definitions(path, old)}
            gone |= names - set(re.findall(r"\w+", texts.get(path, "")))
        is_named = piece.path in self._project.named_in(self._request)
        uses_gone_name = not gone.isdisjoint(re.findall(r"\w+", piece.text))
        return is_named or uses_gone_name or bool(request.EVERYWHERE.search(self._request))

    def _new_file(self, talk: list[str]) -> Piece:
        path = self._asker.choose([*talk, wording.WHICH_PATH], path=TEXT)["path"].lstrip("./")
        if ".." in PurePosixPath(path).parts or not path:
            raise GaveUp(f"The model chose no path in the project for its new file: {path}")
        return Piece(path, self._project.texts.get(path, ""))

    def _rewrite(self, piece: Piece, talk: list[str], plan: str, must_change: bool) -> Steps[bool]:
        """Gives whether the file was changed."""
        old = self._project.texts.get(piece.path)
        may_remove = bool(request.REMOVES.search(self._request))
        question = wording.rewrite(piece, is_new=old is None)
        objection = ""
        for _ in range(_REWRITES if must_change else 1):
            most_tokens = estimate.text(piece.text) + 900
            reply = self._asker.write([*talk, f"{question} {objection}".strip()], most_tokens)
            try:
                new = merging.merged(reply, piece, old or "", may_remove=may_remove)
            except merging.Unusable as fault:
                objection = str(fault)
                self._asker.temperature = min(self._asker.temperature + 0.3, 0.9)
                continue
            yield from self._save({piece.path: new}, plan)
            self._plans.append(plan)
            return True
        return False

    def _save(self, texts: dict[str, str], plan: str) -> Steps[None]:
        """An edit names the text that it replaces, so it fails if that has changed meanwhile."""
        calls: list[tuple[str, Json]] = []
        for path, new in texts.items():
            if path in self._project.texts:
                calls.append(("edit", merging.edit_arguments(path, self._project.texts[path], new)))
                self._originals.setdefault(path, self._project.texts[path])
            else:
                calls.append(("write", {"path": path, "content": new}))
                self._originals.setdefault(path, new)
        for result in (yield from self._call(calls, plan)):
            if result.error_type:
                raise GaveUp(result.content)
        self._project.texts.update(texts)

    def _start_again(self) -> Steps[None]:
        texts = self._project.texts
        changed = {path: old for path, old in self._originals.items() if texts.get(path) != old}
        yield from self._save(changed, "That did not help, so I take it back.")
        self._originals.clear()

    def _rename(self) -> Steps[bool]:
        """The model only says which names. Gives whether there was anything to rename."""
        texts = self._project.texts
        words = re.findall(r"[A-Za-z_]\w*", self._request)
        stems = {PurePosixPath(path).stem: path for path in self._project.named_in(self._request)}
        known = {word for text in texts.values() for word in re.findall(r"\w+", text)} | {*stems}
        old_names = [word for word in words if word in known]
        if not old_names:
            return False
        question = f"Request: {self._request}\n\n{wording.WHICH_NAMES}"
        names = self._asker.choose([question], old=one_of(old_names), new=one_of(words))
        old, new = names["old"], names["new"]
        if old == new:
            return False
        pattern = re.compile(rf"\b{old}\b")
        renamed = {
            path: pattern.sub(new, text)
            for path, text in texts.items()
            if pattern.search(text) and "/." not in f"/{path}"
        }
        self._plans.append(f"Renamed {old} to {new}.")
        yield from self._save(renamed, f"I rename {old} to {new}.")
        source = PurePosixPath(stems.get(old, "_"))
        if old in stems and f"{new}{source.suffix}" in self._request:
            target = source.with_stem(new)
            yield from self._run(shlex.join(["mv", "-n", "--", str(source), str(target)]))
            self._originals.setdefault(str(target), "")
        return True


def _range(piece: Piece) -> Json:
    if piece.is_whole:
        return {"path": piece.path}
    return {"path": piece.path, "offset": piece.start + 1, "limit": piece.end - piece.start}


def _background(runtime: Runtime, prompt: Message) -> list[str]:
    """The turn before this one, to which a request may refer."""
    at = next(at for at, each in enumerate(runtime.messages) if each is prompt)
    earlier = runtime.messages[:at]
    requests = [each.content for each in earlier if each.is_prompt]
    answers = [each.content for each in earlier if each.role == "assistant" and each.content]
    parts = [f"Earlier request: {estimate.clip(text, 200)}" for text in requests[-1:]]
    parts += [f"Your answer to it: {estimate.clip(text, 200)}" for text in answers[-1:]]
    if prompt.attached:
        parts.append(estimate.clip(prompt.attached, runtime.models.window // 8))
    return parts
