"""Deny over ask over allow over the mode."""

import os
import re
import threading
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from rift.errors import Blocked
from rift.messages import Json
from rift.runtime.changes import Change
from rift.runtime.permissions import rules, shell
from rift.runtime.permissions.rules import PATH_KINDS, Rule, spellings
from rift.runtime.requests import Answer, Option, Request, RequestKind
from rift.runtime.tools import Tool, ToolContext

if TYPE_CHECKING:
    from rift.runtime.core import Runtime

_ASKING_KINDS = ("write", "edit", "bash", "external")
_READERS = ("read", "grep", "glob", "ls", "outline", "repo_map", "*")
_FORK_BOMB = re.compile(r"([\w:]{1,32})\(\)\s*\{\s*\1\s*\|\s*\1\s*&")
# "Always allow" is not offered for these, since each runs whatever it is given.
_TOO_BROAD = re.compile(
    r"(?:ba|z|da|k)?sh|sift|env|eval|exec|xargs|find|time(?:out)?|nice|nohup|command|source|\.|rm"
    r"|python[\d.]*|node|perl|ruby|awk|sed|npx|uvx?|git|.*=.*"
)


@dataclass(frozen=True)
class _Subject:
    """What one call acts on, as tests for a rule."""

    may_match: Callable[[Rule], bool]
    is_allowed: Callable[[list[Rule]], bool]
    grants: tuple[str, ...] = ()  # Rules that would allow it from now on.


class Gate:
    """A Runtime shares its gate with its sub-agents."""

    def __init__(self, roots: list[str]) -> None:
        self.rules: dict[str, list[Rule]] = rules.from_settings({})
        self.mode: bool | None = None  # Set by /approve and /yolo, for this session.
        self.read_only = False
        self.wrapper: str | None = None
        self._configured: bool | None = None
        self._roots = roots
        self._session: list[Rule] = []
        self._asking = threading.Lock()

    def configure(self, settings: Json) -> None:
        permissions = settings.get("permissions", {})
        self.rules, self.wrapper = rules.from_settings(permissions), permissions.get("bash_wrapper")
        self._configured = settings.get("approve")

    @property
    def wanted(self) -> bool | None:
        """None means: ask if there is someone to ask."""
        return self._configured if self.mode is None else self.mode

    def approves(self, runtime: "Runtime") -> bool:
        return "ask" in runtime.host.capabilities if self.wanted is None else self.wanted

    def may_read(self, path: str, runtime: "Runtime") -> bool:
        """For a file that a tool meets on its way, about which nobody is asked."""
        names = ("deny",) if self.wanted is False else ("deny", "ask")
        barred = [rule for name in names for rule in self.rules[name] if rule.tool in _READERS]
        return not barred or not any(map(self._path(path, runtime).may_match, barred))

    def refuse_if_denied(self, kind: str, path: str, runtime: "Runtime") -> None:
        """For a file of rift's own, which a tool may change without a question."""
        self._need("", kind, self._path(path, runtime), runtime)

    def check(self, tool: Tool, args: Json, context: ToolContext) -> None:
        """Returns only if the call may go ahead."""
        text = str(args.get(tool.subject or "", "." if tool.kind in PATH_KINDS else ""))
        if tool.kind in PATH_KINDS:
            subject = self._path(context.path(text), context.runtime)
        elif tool.kind == "bash":
            subject = self._shell(text, context)
        else:
            subject = _plain(tool, text)
        need = self._need(tool.name, tool.kind, subject, context.runtime)
        if need and not tool.proposes:
            detail = text or "\n".join(f"{name}: {value}" for name, value in args.items())
            kind: RequestKind = "command" if tool.kind == "bash" else "tool"
            request = Request(kind, f"Allow {tool.name}?", detail=detail)
            self._ask(tool, subject, need, request, context)

    def approve(self, tool: Tool, change: Change, context: ToolContext) -> Change:
        """The change to write, which a review may have amended."""
        runtime, kind = context.runtime, "write" if tool.kind == "write" else "edit"
        subject = self._path(change.path, runtime)
        if runtime.fence and not _is_inside(os.path.realpath(change.path), runtime.fence):
            raise Blocked(f"Change only files inside {runtime.cwd}.")
        if not (need := self._need(tool.name, kind, subject, runtime)):
            return change
        real = os.path.realpath(change.path)
        shown = os.path.relpath(real, runtime.cwd) if _is_inside(real, runtime.cwd) else real
        diff = "\n".join(change.diff())
        request = Request("edit", f"Allow {tool.name} of {shown}?", detail=diff, change=change)
        answer = self._ask(replace(tool, kind=kind), subject, need, request, context)
        return change if answer.content is None else replace(change, new=answer.content)

    def _need(self, name: str, kind: str, subject: _Subject, runtime: "Runtime") -> str | None:
        """What calls for a question, if anything does: a `rule` or the `mode`."""
        found = {key: [r for r in self.rules[key] if r.covers(name, kind)] for key in rules.LISTS}
        if rule := next(filter(subject.may_match, found["deny"]), None):
            raise Blocked(f"Denied by the user's rule {rule.text}. Do not try another way.")
        if self.wanted is not False and any(map(subject.may_match, found["ask"])):
            return "rule"
        granted = [*found["allow"], *(rule for rule in self._session if rule.covers(name, kind))]
        if any(rule.pattern is None for rule in granted) or subject.is_allowed(granted):
            return None
        return "mode" if kind in _ASKING_KINDS and self.approves(runtime) else None

    def _ask(
        self, tool: Tool, subject: _Subject, need: str, request: Request, ctx: ToolContext
    ) -> Answer:
        """Put a request to the user, with its options. Returns only if they allow the call."""
        runtime = ctx.runtime
        if not runtime.host.can_answer(request.kind):
            raise Blocked("Denied: this needs approval, and there is no user to ask.")
        is_edit = tool.kind in ("write", "edit")
        options = [Option("allow once", "allow_once")]
        if need == "mode":
            if subject.grants:
                shown = ", ".join(f"'{_shown(grant)}'" for grant in subject.grants)
                options.append(Option(f"always allow {shown}", "allow_always"))
            scope = "always allow" if is_edit else "allow all"
            options.append(Option(f"{scope} {tool.name} this session", "allow_session"))
        request = replace(
            request,
            options=(*options, Option("deny", "deny")),
            call_id=ctx.call_id or None,
            tool=tool.name,
            by_rule=need == "rule",
        )
        with self._asking:  # Sub-agents take turns, and one's answer may settle another's question.
            ctx.cancel_flag.check()
            if not self._need(tool.name, tool.kind, subject, runtime):
                return Answer()
            answer = runtime.host.request(request) or Answer()
        ctx.cancel_flag.check()
        if not answer.allows or answer.option not in options:
            raise Blocked(_denial(answer))
        if answer.option == request.option("allow_always"):
            self._grant(subject.grants, runtime)
        elif answer.option == request.option("allow_session"):
            self._session.append(Rule.parse(f"{tool.name}(./**)" if is_edit else tool.name))
        return answer

    def _grant(self, grants: tuple[str, ...], runtime: "Runtime") -> None:
        self.rules["allow"] += map(Rule.parse, grants)
        if runtime.disk:
            keys = ["permissions", "allow"]
            runtime.disk.update("user", keys, lambda old: [*dict.fromkeys([*(old or []), *grants])])

    def _path(self, path: str, runtime: "Runtime") -> _Subject:
        roots, real = {runtime.cwd, *self._roots}, os.path.realpath(path)
        folder = os.path.dirname(real)
        is_plain = not re.search(r"[*?\[{\\]", folder) and _is_inside(real, runtime.cwd)
        return _Subject(
            lambda rule: any(rule.matches_path(form, roots) for form in spellings(path)),
            # Whoever can write in .git can run commands, so no pattern allows that.
            lambda allowed: (
                not re.search(r"[/\\]\.git[/\\]", real)
                and any(rule.matches_path(real, roots) for rule in allowed)
            ),
            (f"Edit({folder}/**)",) * is_plain,
        )

    def _shell(self, line: str, context: ToolContext) -> _Subject:
        found, runtime = shell.analyse(line), context.runtime
        if any(map(rules.is_always_denied, found.possible)) or _FORK_BOMB.search(line):
            raise Blocked("Denied by the built-in deny list. Do not try another way.")
        needs = [
            self._need("", kind, self._path(context.path(target), runtime), runtime)
            for kind, targets in (("read", found.reads), ("write", found.writes))
            for target in targets
        ]
        is_plain = found.certain and not any(needs) and "$" not in "".join(found.writes)
        is_plain &= not (found.writes and ["cd"] in (argv[:1] for argv in found.possible))
        texts = {" ".join(line.split()), *found.written}
        for program, *words in (*found.possible, *found.guessed):
            texts |= {" ".join([name, *words]) for name in (program, os.path.basename(program))}
        grants = [_family(text) for text in found.written] if is_plain else []
        return _Subject(
            lambda rule: any(map(rule.matches_text, texts)),
            lambda allowed: (
                is_plain
                and all(any(rule.matches_text(text) for rule in allowed) for text in found.written)
            ),
            () if None in grants else tuple(dict.fromkeys(f"Bash({each})" for each in grants)),
        )


def _denial(answer: Answer) -> str:
    """What the model reads when the user does not allow a call."""
    if answer.option and answer.text.strip():
        return f"The user denied this, and said: {answer.text.strip()}"
    return "The user denied this. Do not try another way; ask what they want."


def _plain(tool: Tool, text: str) -> _Subject:
    forms = {text}
    if tool.kind == "fetch":  # With and without a port, and whatever its case and user name.
        parts = urlsplit(text)
        host, rest = (parts.hostname or "").rstrip("."), parts.path or "/"
        rest += f"?{parts.query}" * bool(parts.query)
        forms |= {f"{parts.scheme}://{each}{rest}" for each in (host, f"{host}:{parts.port}")}
    return _Subject(
        lambda rule: any(map(rule.matches_text, forms)),
        lambda allowed: any(rule.matches_text(text) for rule in allowed),
        (tool.name,),
    )


def _family(command: str) -> str | None:
    """`git status -s` gives `git status *`."""
    words = command.split()
    count = 3 if words[1:2] in (["-m"], ["run"]) else 2
    has_verb = len(words) >= count and re.fullmatch(r"[a-z][a-z:_-]*", words[count - 1])
    if not words or "*" in words[0] or "=" in words[0]:
        return None
    if _TOO_BROAD.fullmatch(os.path.basename(words[0])):
        is_narrow = has_verb and (words[0] == "git" or count == 3) and words[0] != "sift"
        return " ".join([*words[:count], "*"]) if is_narrow else None
    return " ".join([*words[: count if has_verb else 1], "*"])


def _shown(grant: str) -> str:
    return grant[5:-1] if grant.startswith("Bash(") else grant


def _is_inside(path: str, folder: str) -> bool:
    return path.startswith(os.path.join(os.path.realpath(folder), ""))
