"""RTK's files and instructions. What has no marker goes only if it is as RTK 1.1.0 wrote it."""

import hashlib
import re
from dataclasses import dataclass
from pathlib import Path

from sift_hooks.setup.parts import Part
from sift_hooks.setup.plan import Plan

# The start of each SHA-256.
_KNOWN = {
    *("d2d828d017ed84d2", "c749ce712ba8a1ae", "16d689d0ffd4f357"),  # Instructions, at each level
    *("39ccf78247b5168f", "57c8de5f7c69f090", "8be52172562cd14b"),  # The same for Codex
    *("d1555e0af5872a30", "989e9231b0a28b53"),  # Pi and OpenCode
    *("1c211b6248d9277f", "2f285a22ad9958ef"),  # Hermes
    *("e401666129b4fce7", "344f4eacf39c178d"),  # Gemini CLI
    *("2ab6a25878f587f2", "bac28be3748adce1"),  # Antigravity
}
_BLOCK = re.compile(r"(?ms)^<!-- rtk-instructions\b[^\n]*-->$.*?^<!-- /rtk-instructions -->$\n?")
_IMPORT = re.compile(r"(?m)^@(.*[/\\])?RTK\.md[ \t]*$\n?")
_HEADING = re.compile(r"(?m)^# (?:RTK|Command output)$")
_LONGEST = 2000


def _is_known(text: str) -> bool:
    return hashlib.sha256(text.encode()).hexdigest()[:16] in _KNOWN


@dataclass
class Files(Part):
    """RTK's files for one host. A plugin's files go together, or not at all."""

    path: Path
    others: tuple[Path, ...] = ()

    def remove(self, plan: Plan) -> None:
        found = {path: text for path in (self.path, *self.others) if (text := plan.text(path))}
        if not all(map(_is_known, found.values())):
            plan.kept.append(f"{self.path}: it is not as RTK 1.1.0 wrote it, so remove it yourself")
            return
        for path in found:
            plan.write(path, None, "RTK's file")


@dataclass
class Text(Part):
    """RTK's share of a file of instructions."""

    path: Path

    def remove(self, plan: Plan) -> None:
        def imported(line: re.Match[str]) -> str:
            path = self.path.parent / "RTK.md"
            Files(path).remove(plan)
            return line[0] if plan.text(path) else ""

        if (text := plan.text(self.path)) is None:
            return
        rest = _IMPORT.sub(imported, _BLOCK.sub("", text))
        # In order and longest first, since one known text may hold another.
        for ahead in [rest[at.start() :][:_LONGEST] for at in _HEADING.finditer(rest)]:
            pieces = [ahead[: end.end()] for end in re.finditer("\n", ahead)]
            rest = rest.replace(next(filter(_is_known, reversed(pieces)), ""), "", 1)
        if re.search(r"(?m)^# RTK$|^<!-- rtk-instructions", rest):
            self.keep(plan, "RTK's text")
        if rest != text:
            is_empty = not rest.strip() and not self.path.is_symlink()
            plan.write(self.path, None if is_empty else rest, "RTK's instructions")
