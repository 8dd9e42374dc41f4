"""Set up .venv-check and run every check. Arguments go to pytest."""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TOOLS = ROOT / ".venv-check" / ("Scripts" if os.name == "nt" else "bin")
SETUP = ["python", "-m", "pip", "install", "-q", "-c", "constraints.txt", "-e", ".[dev]"]
WORKERS = (os.cpu_count() or 1) + 1  # Many tests wait for a child process.
CHECKS = [
    ["ruff", "check"],
    ["ruff", "format", "--check"],
    ["mypy", "--platform", "linux"],
    ["mypy", "--platform", "win32", "sift", "hooks", "agent"],
    ["lint-imports"],
    ["deptry", "sift", "hooks", "agent"],  # An undeclared or unused dependency.
    ["pytest", "-q", "-n", str(WORKERS), "--dist", "worksteal", *sys.argv[1:]],
]


def passes(command: list[str]) -> bool:
    print("$", *command, flush=True)
    return subprocess.run([TOOLS / command[0], *command[1:]], cwd=ROOT).returncode == 0


def main() -> str | None:
    if not TOOLS.exists():
        venv.create(TOOLS.parent, with_pip=True, symlinks=os.name != "nt")
    if not passes(SETUP):
        return "Could not install the tools."
    failed = [" ".join(command) for command in CHECKS if not passes(command)]
    return f"Failed: {'; '.join(failed)}" if failed else None


if __name__ == "__main__":
    sys.exit(main())
