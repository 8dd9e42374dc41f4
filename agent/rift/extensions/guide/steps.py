"""The steps of a guided turn: look, test, change one piece, and test again."""

import json
import re
import shlex
from collections import Counter
from dataclasses import replace
from pathlib import PurePosixPath

from rift.errors import GaveUp
from rift.extensions.common import syntax, syntax_errors
from rift.extensions.guide import afresh, checks, doubts, merging, renaming, request, wording
from rift.extensions.guide.asking import TEXT, Asker, one_of
from rift.extensions.guide.project import Piece, is_test
from rift.extensions.guide.workbench import Run, Steps, Workbench
from rift.messages import Message
from rift.runtime import estimate
from rift.runtime.changes import Change
from rift.runtime.core import Runtime

ATTEMPTS = 9  # At making the tests pass.
MOST_FILES = 5  # That one attempt changes.
_PLANS = 3
_REWRITES = 2  # For one plan.
_REPAIRS = 3
_RETRY_TEMPERATURE = 0.7
_NO_SUCH_FILE = re.compile(r"No module named|Cannot find module|cannot load such|No such file")
_NOT_INSTALLED = re.compile(r"No module named '?pytest|\[exit 127\]")


class Guide:
    def __init__(self, runtime: Runtime, prompt: Message, own_changes: frozenset[str]) -> None:
        """Asks the first question, so a server that cannot be guided shows before any call."""
        self._runtime = runtime
        self._request = estimate.clip(prompt.content, runtime.models.window // 8)
        self._background = _background(runtime, prompt)
        self._own_changes = own_changes  # The paths that the model changed before it was led.
        self._asker = Asker(runtime)
        self._bench = Workbench(runtime)
        self._wanted = ""  # Paths that the model asked for, or that were changed.
        self._failure: Run | None = None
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
            self._failure = yield from self._bench.run(command["command"])
        elif kind == "question":
            yield from self._look()
            yield from self._look_further()
        else:
            return (yield from self._change_and_test(kind))
        return self._asker.write([self._brief(wording.ANSWER)], 600)

    def _brief(self, question: str) -> str:
        parts = [*map(wording.shown, self._bench.shown), *self._background]
        if run := self._failure:
            verb = "prints" if run.has_passed else "fails"
            parts.append(f"`{run.command}` {verb}:\n{wording.fenced(run.output)}")
        return "\n\n".join([*parts, f"Request: {self._request}", question])

    def _look(self) -> Steps[None]:
        output = self._failure.output if self._failure else ""
        yield from self._bench.look_for(f"{self._request}\n{output}\n{self._wanted}")

    def _look_further(self) -> Steps[None]:
        """Where the project does not fit, the model may name a file that the ranking missed."""
        shown = {piece.path for piece in self._bench.shown}
        ranked = dict.fromkeys(piece.path for piece in self._bench.project.ranked(self._request))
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
        may_be_done = self._own_changes and request.TESTS_FAIL.search(self._request)
        if may_be_done and before and before.has_passed:
            return f"`{before.command}` passes."
        is_renamed = kind == "rename" and (yield from self._rename())
        if not is_renamed:
            if before and not before.has_passed and request.ABOUT_TESTS.search(self._request):
                return (yield from self._make_pass(before))
            yield from self._look()
            yield from self._look_further()
            yield from self._change_as_asked()
        if before is None:
            return self._report("No test was run.")
        return (yield from self._keep_passing(before))

    def _change_as_asked(self) -> Steps[None]:
        """A plan that leads to no change is most often for the wrong file, so another is made."""
        for _ in range(_PLANS):
            yield from self._change(only_one=False)
            if self._bench.originals:
                return
        raise GaveUp("The model wrote no usable change.")

    def _keep_passing(self, before: Run) -> Steps[str]:
        """Mend what the change has broken, or what still fails in a function that was named."""
        after = yield from self._bench.run(before.command)
        if not before.has_passed and not after.has_passed:
            names = {each.name for each in afresh.suspects(self._bench.shown, after.output)}
            if names & afresh.names_in(self._request) & afresh.names_in(after.output):
                return (yield from self._make_pass(after))
            return self._report(f"`{after.command}` fails, as it did before the change.")
        for _ in range(_REPAIRS):
            if after.has_passed:
                break
            self._failure = after
            yield from self._look()
            yield from self._change(only_one=True)
            self._asker.warm()
            after = yield from self._bench.run(before.command)
        if not after.has_passed:
            raise GaveUp(f"`{before.command}` fails since the change. /undo takes it back.")
        return self._report(f"`{after.command}` passes.")

    def _make_pass(self, failure: Run) -> Steps[str]:
        """A try stays only if the tests get further: a small model's mistakes pile up."""
        self._failure = failure
        yield from self._look()
        yield from self._look_further()
        tries: Counter[str] = Counter()  # By function. Under "" are those of the model's choice.
        for attempt in range(ATTEMPTS):
            checkpoint = self._bench.checkpoint()
            suspects = afresh.suspects(self._bench.shown, failure.output) if attempt % 3 else []
            suspect = min(suspects, key=lambda each: tries[each.name], default=None)
            name = suspect.name if suspect else ""
            self._asker.temperature = _RETRY_TEMPERATURE if tries[name] else 0
            tries[name] += 1
            yield from self._write_afresh(suspect) if suspect else self._change(only_one=True)
            if not self._bench.has_changed(checkpoint):
                continue
            after = yield from self._bench.run(failure.command)
            if after.has_passed:
                return self._report(f"`{after.command}` passes.")
            if checks.has_got_further(failure.output, after.output):
                failure = after
                self._failure = after
                tries.clear()
            else:
                yield from self._bench.go_back(checkpoint)
            yield from self._look()
        changed = ", ".join(self._bench.originals)
        kept = f"Changed {changed}." if changed else "None was kept."
        raise GaveUp(f"`{failure.command}` still fails after {ATTEMPTS} tries. {kept}")

    def _write_afresh(self, suspect: afresh.Suspect) -> Steps[None]:
        path = suspect.function.path
        parts = [wording.shown(suspect.hidden_in(piece)) for piece in self._bench.shown]
        parts += [f"Request: {self._request}", wording.write_function(suspect.name, path)]
        reply = self._write_code(["\n\n".join(parts)], suspect.function)
        old = self._bench.project.texts[path]
        try:
            new = merging.with_function(reply, suspect.name, suspect.function, old)
        except merging.Unusable:
            return
        if (path, new) not in self._bench.taken_back:
            self._plans.append(f"Wrote {suspect.name} anew.")
            yield from self._bench.save({path: new}, f"I write {suspect.name} anew.")

    def _first_test(self) -> Steps[Run | None]:
        """None if the project has no tests that can be run."""
        command = checks.find(
            self._request, self._bench.project.texts, self._runtime.env.get("PATH")
        )
        if not command or "bash" not in self._runtime.tools:
            return None
        try:
            run = yield from self._bench.run(command)
        except GaveUp:
            return None  # The user would rather not, which is no reason to stop.
        return None if _NOT_INSTALLED.search(run.output) else run

    def _report(self, tests: str) -> str:
        changed = f"Changed {', '.join(self._bench.originals)}."
        # A quotation mark in a plan ends its JSON string in mid-sentence.
        whole = [plan for plan in self._plans[-1:] if plan.endswith(".")]
        return " ".join([*whole, changed, tests])

    def _files_to_create(self) -> list[str]:
        return request.files_to_create(self._request, self._bench.project, self._runtime.cwd)

    def _change(self, *, only_one: bool) -> Steps[None]:
        """Create the files asked for, or change one piece. Then any other that must follow."""
        changed = yield from self._create_files()
        while len(changed) < MOST_FILES:
            targets = self._targets(changed)
            if changed and (only_one or not targets):
                return
            choices = list(targets)
            question = wording.WHICH_FILE
            if changed:
                question = wording.WHAT_IS_LEFT.format(changed=", ".join(changed))
                choices.insert(0, wording.NO_FILE)
            elif not targets or self._may_need_new_file():
                choices.append(wording.NEW_FILE)
            talk = [self._brief(question)]
            choice = self._asker.choose(talk, plan=TEXT, file=one_of(choices))
            if choice["file"] == wording.NO_FILE:
                return
            talk.append(json.dumps(choice, ensure_ascii=False))
            piece = targets.get(choice["file"]) or self._new_file(talk)
            talk.append(wording.rewrite(piece, is_new=piece.path not in self._bench.project.texts))
            is_needed = not changed and not only_one
            yield from self._rewrite(piece, talk, choice["plan"], is_needed=is_needed)
            if not self._bench.originals:
                return
            changed.append(piece.path)

    def _create_files(self) -> Steps[list[str]]:
        """Offered a choice, a small model writes over a file that looks like the one asked for."""
        paths = self._files_to_create()[:MOST_FILES]
        for path in paths:
            piece = Piece(path, "")
            talk = [self._brief(wording.rewrite(piece, is_new=True))]
            yield from self._rewrite(piece, talk, "", is_needed=True)
            if path not in self._bench.originals:
                raise GaveUp(f"The model wrote no usable text for {path}.")
        return paths

    def _may_need_new_file(self) -> bool:
        if self._failure:
            return bool(_NO_SUCH_FILE.search(self._failure.output))
        return True

    def _targets(self, changed: list[str]) -> dict[str, Piece]:
        """By label. A failing test is not to be mended by changing the test."""
        shown = self._bench.shown
        is_guarded = not request.WANTS_TESTS.search(self._request)
        sources = [each for each in shown if not (is_guarded and is_test(each.path))]
        pieces = filter(self._may_follow, sources) if changed else sources or shown
        return {piece.label: piece for piece in pieces if piece.path not in changed}

    def _may_follow(self, piece: Piece) -> bool:
        """Whether there is a reason for a further change. Asked openly, a model finds one."""
        texts = self._bench.project.texts
        gone: set[str] = set()
        for path, old in self._bench.originals.items():
            names = {each.name for each in syntax.definitions(path, old)}
            gone |= names - set(re.findall(r"\w+", texts.get(path, "")))
        is_named = piece.path in self._bench.project.named_in(self._request)
        uses_gone_name = not gone.isdisjoint(re.findall(r"\w+", piece.text))
        return is_named or uses_gone_name or bool(request.EVERYWHERE.search(self._request))

    def _new_file(self, talk: list[str]) -> Piece:
        path = self._asker.choose([*talk, wording.WHICH_PATH], path=TEXT)["path"].lstrip("./")
        if ".." in PurePosixPath(path).parts or not path:
            raise GaveUp(f"The model chose no path in the project for its new file: {path}")
        return Piece(path, self._bench.project.texts.get(path, ""))

    def _rewrite(self, piece: Piece, talk: list[str], plan: str, *, is_needed: bool) -> Steps[None]:
        old = self._bench.project.texts.get(piece.path, "")
        may_remove = bool(request.REMOVES.search(self._request))
        objection = ""
        for attempt in range(_REWRITES if is_needed else 1):
            reply = self._write_code([*talk[:-1], f"{talk[-1]} {objection}".strip()], piece)
            try:
                new = merging.merged(reply, piece, old, may_remove=may_remove)
            except merging.Unusable as fault:
                if isinstance(fault, merging.Unchanged) and self._may_stand(piece.path):
                    self._bench.originals.setdefault(piece.path, old)
                    return
                objection = str(fault)
                self._asker.warm()
                continue
            objection = doubts.objection(piece.path, old, new, self._request)
            if objection and is_needed and attempt == 0:
                continue
            if (piece.path, new) not in self._bench.taken_back:
                yield from self._bench.save({piece.path: new}, plan)
                self._plans.append(plan)
                self._wanted += f" {piece.path}"
                yield from self._look()
            return

    def _may_stand(self, path: str) -> bool:
        """Whether the model's own earlier change may be all that this file needs."""
        change = Change(path, None, self._bench.project.texts.get(path, ""))
        is_sound = not self._failure and not syntax_errors.introduced(change)
        return path in self._own_changes and is_sound

    def _write_code(self, talk: list[str], piece: Piece) -> str:
        most_tokens = estimate.text(piece.text) + 900
        return self._asker.write(talk, most_tokens, lambda text: merging.rambles(text, piece))

    def _rename(self) -> Steps[bool]:
        """The model only says which names. Gives whether there was anything to rename."""
        texts = self._bench.project.texts
        old_names = renaming.known_names(self._request, texts)
        if not old_names:
            return False
        question = f"Request: {self._request}\n\n{wording.WHICH_NAMES}"
        words = renaming.names_in(self._request)
        names = self._asker.choose([question], old=one_of(old_names), new=one_of(words))
        old = names["old"]
        new = names["new"]
        moves = renaming.moves(old, new, self._request, texts)
        renamed = renaming.renamed(old, new, texts, is_file=bool(moves))
        if old == new or not (moves or renamed):
            return False
        if taken := [target for target in moves.values() if target in texts]:
            raise GaveUp(f"{taken[0]} exists already.")
        self._plans.append(f"Renamed {old} to {new}.")
        yield from self._bench.save(renamed, f"I rename {old} to {new}.")
        for source, target in moves.items():
            yield from self._bench.run(shlex.join(["mv", "-n", "--", source, target]))
            self._bench.originals.setdefault(target, "")
        return True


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
