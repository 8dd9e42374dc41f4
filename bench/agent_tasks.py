"""Small projects with one bug each, and the ten calls with which a scripted model fixes it."""

import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

TEST = "python -m pytest -v"
PROMPT = f"A test is failing. Find the bug and fix it. Run the tests with: {TEST}"
_HELPER = '''

def {name}_{n}(items, limit={n}):
    """Return the items whose {name} is under the limit, smallest first."""
    chosen = [item for item in items if item.get("{name}", 0) < limit]
    return sorted(chosen, key=lambda item: item["{name}"])
'''
_CASES = """
import pytest

from app import {module}


@pytest.mark.parametrize("size", range({count}))
def test_{module}_keeps_only_small_items(size):
    items = [{{"{module}": n}} for n in range(size)]
    assert len({module}.{module}_3(items)) == min(size, 3)
"""


@dataclass(frozen=True)
class Task:
    module: str
    function: str  # Its source, with the bug.
    old: str
    new: str
    check: str
    cases: int  # Passing tests for each of the project's three modules.

    def create(self, root: Path) -> None:
        files = {"app/__init__.py": "", ".gitignore": "__pycache__\n.pytest_cache\n"}
        for module in (self.module, "weight", "age"):
            helpers = "".join(_HELPER.format(name=module, n=n) for n in range(1, 9))
            files[f"app/{module}.py"] = f'"""Rules about {module}."""\n{helpers}'
            files[f"tests/test_{module}.py"] = _CASES.format(module=module, count=self.cases)
        files[f"app/{self.module}.py"] += f"\n\n{self.function}\n"
        files[f"tests/test_{self.module}.py"] += f"\n\ndef test_rule():\n    assert {self.check}\n"
        for name, text in files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(text)
        who = ["-c", "user.name=bench", "-c", "user.email=bench@localhost"]
        for words in (["init", "-q"], ["add", "."], [*who, "commit", "-qm", "Start"]):
            subprocess.run(["git", *words], cwd=root, check=True)

    def calls(self) -> list[tuple[str, dict[str, object]]]:
        source = f"app/{self.module}.py"
        name = self.function.split()[1].partition("(")[0]
        return [
            ("glob", {"pattern": "**/*.py"}),
            ("bash", {"command": "git status"}),
            ("bash", {"command": TEST}),
            ("grep", {"pattern": name}),
            ("read", {"path": f"tests/test_{self.module}.py"}),
            ("read", {"path": source}),
            ("edit", {"path": source, "old_string": self.old, "new_string": self.new}),
            ("bash", {"command": f"{TEST} tests/test_{self.module}.py"}),
            ("bash", {"command": TEST}),
            ("bash", {"command": "git diff"}),
        ]

    def is_solved(self, root: Path) -> bool:
        subprocess.run(["git", "checkout", "-q", "--", "tests"], cwd=root, check=True)
        done = subprocess.run([sys.executable, "-m", "pytest"], cwd=root, capture_output=True)
        return done.returncode == 0


TASKS = [
    Task(
        "price",
        "def net(total, off):\n    return total + off",
        "total + off",
        "total - off",
        "price.net(9, 2) == 7",
        4,
    ),
    Task(
        "page",
        "def last(count, size):\n    return count // size",
        "count // size",
        "-(-count // size)",
        "page.last(11, 5) == 3",
        8,
    ),
    Task(
        "title",
        "def slug(text):\n    return '-'.join(text.split())",
        "text.split",
        "text.lower().split",
        "title.slug('A b') == 'a-b'",
        12,
    ),
    Task(
        "score",
        "def best(scores):\n    return min(scores)",
        "min(scores)",
        "max(scores)",
        "score.best([1, 4]) == 4",
        20,
    ),
    Task(
        "year",
        "def leap(n):\n    return n % 4 == 0",
        "n % 4 == 0",
        "n % 400 == 0 or (n % 4 == 0 and n % 100 > 0)",
        "not year.leap(1900)",
        30,
    ),
]
