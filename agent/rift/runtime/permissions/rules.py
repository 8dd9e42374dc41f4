"""`Tool(pattern)` rules, and what each matches."""

import functools
import os
import re
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from fnmatch import fnmatchcase

from rift.errors import ConfigurationError
from rift.messages import Json

LISTS = ("deny", "ask", "allow")
PATH_KINDS = ("read", "write", "edit")
_RULE = re.compile(r"\s*([\w*-]+)\s*(?:\((.*)\))?\s*", re.DOTALL)
_NEVER = re.compile(r"sudo|doas|su|mkfs(\..*)?|mkswap|wipefs|shutdown|reboot|halt|poweroff")
_EVERYTHING = re.compile(r"(?:/|~|\$HOME|\$\{HOME\})[/.*]*")


@dataclass(frozen=True)
class Rule:
    text: str
    tool: str
    pattern: str | None

    @classmethod
    def parse(cls, text: str) -> "Rule":
        if not isinstance(text, str) or not (found := _RULE.fullmatch(text)):
            raise ConfigurationError(f"{text!r} is no rule. Write one like Bash(git push *).")
        return cls(text.strip(), found[1].lower(), (found[2] or "").strip() or None)

    def covers(self, name: str, kind: str) -> bool:
        kinds = (kind, "edit") if kind == "write" else (kind,)
        return self.tool in kinds or fnmatchcase(name.lower(), self.tool)

    def matches_text(self, text: str) -> bool:
        """Only `*` is special, and `git status *` also matches `git status`."""
        if self.pattern is None:
            return True
        pattern = re.sub(r"([?\[])", r"[\1]", " ".join(self.pattern.split()))
        pattern = re.sub(r":\*$", " *", pattern)  # As Claude Code once wrote a prefix.
        return fnmatchcase(text, pattern) or fnmatchcase(text, pattern.removesuffix(" *"))

    def matches_path(self, path: str, roots: Iterable[str]) -> bool:
        """`path` is absolute. A relative pattern starts at any of `roots`."""
        if self.pattern is None:
            return True
        pattern = os.path.expanduser(self.pattern).replace(os.sep, "/")
        parts = (pattern + "**" * pattern.endswith("/")).split("/")
        at = next((at for at, part in enumerate(parts) if re.search(r"[*?\[{]", part)), len(parts))
        fixed, rest = "/".join(parts[:at]) or "/" * pattern.startswith("/"), "/".join(parts[at:])
        bases = (form for root in roots for form in spellings(os.path.join(root, fixed)))
        return any(_matcher(base, rest)(each) for base in bases for each in (path, f"{path}/"))


@functools.lru_cache(256)
def _matcher(base: str, rest: str) -> Callable[[str], bool]:
    """With no wildcard, a folder stands for all that is in it."""
    from wcmatch import glob

    flags = glob.GLOBSTAR | glob.DOTGLOB | glob.BRACE
    flags |= glob.IGNORECASE * (sys.platform in ("darwin", "win32"))
    start = glob.escape(base.replace(os.sep, "/")).rstrip("/")
    return glob.compile(f"{start}/{rest or '**'}", flags=flags).match


def spellings(path: str) -> set[str]:
    """As written, and with every link followed."""
    return {os.path.abspath(path), os.path.realpath(path)}


def from_settings(permissions: Json) -> dict[str, list[Rule]]:
    found = {name: list(map(Rule.parse, permissions.get(name, []))) for name in LISTS}
    for name in ("allow", "deny"):
        found[name] += (Rule.parse(f"Bash({each})") for each in permissions.get(f"bash_{name}", []))
    return found


def is_always_denied(argv: list[str]) -> bool:
    program, words = os.path.basename(argv[0]), argv[1:]
    if program in ("rm", "chmod", "chown"):
        is_recursive = any(re.fullmatch(r"-[a-zA-Z]*[rR][a-zA-Z]*|--recursive", w) for w in words)
        return is_recursive and any(map(_EVERYTHING.fullmatch, words))
    if program == "dd":
        return any(re.match(r"of=/dev/(?!null|zero|std)", word) for word in words)
    return bool(_NEVER.fullmatch(program))
