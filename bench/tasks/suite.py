"""The tasks: a few files, a prompt, and a check that only a right change passes."""

import re
import tomllib
from dataclasses import dataclass, field
from pathlib import Path

PARTS = ("tuning", "aside")  # Nobody reads the transcripts of `aside` while changing rift.


@dataclass(frozen=True)
class Task:
    name: str
    part: str
    kind: str
    language: str
    prompt: str
    files: dict[str, str]
    check: str = ""  # A shell script, which the agent never sees.
    solution: list[dict[str, str]] = field(default_factory=list)  # Each has path, old and new.
    answer: str = ""  # For a question, a pattern that the reply must hold.
    right_answer: str = ""

    def create(self, project: Path) -> None:
        for name, text in self.files.items():
            (project / name).parent.mkdir(parents=True, exist_ok=True)
            (project / name).write_text(text)

    def solve(self, project: Path) -> None:
        """Make the right change, to show that the check can pass."""
        for change in self.solution:
            path = project / change["path"]
            if "old" in change:
                path.write_text(path.read_text().replace(change["old"], change["new"]))
            else:
                path.write_text(change["new"])

    def is_answered(self, project: Path, reply: str) -> bool:
        """Whether the reply answers this question, and its files were left alone."""
        is_intact = all(
            (project / name).is_file() and (project / name).read_bytes() == text.encode()
            for name, text in self.files.items()
        )
        return is_intact and bool(re.search(self.answer, reply))


def load() -> list[Task]:
    return [
        Task(path.stem, part, **tomllib.loads(path.read_text()))
        for part in PARTS
        for path in sorted(Path(__file__).with_name(part).glob("*.toml"))
    ]
