"""Build a private environment, and learn what its copy of sift declares."""

import importlib.util
import json
import sys
import venv
from pathlib import Path
from typing import NamedTuple

from .system import WINDOWS, InstallError, run

# Unlike sys.executable, this outlives any environment that the installer was started from.
BASE_PYTHON: str = getattr(sys, "_base_executable", sys.executable)
EXE = ".exe" if WINDOWS else ""
_PROBE = """
import importlib.metadata, json
found = importlib.metadata.distribution("sift-rift")
commands = found.entry_points.select(group="console_scripts")
for command in commands:
    command.load()
notices = [str(file.locate()) for file in found.files if file.name == "THIRD_PARTY_NOTICES.txt"]
print(json.dumps([found.version, {c.name: [c.module, c.attr] for c in commands}, notices]))
"""


class Contents(NamedTuple):
    version: str
    commands: dict[str, list[str]]
    notices: bytes


def program(env: Path, name: str) -> Path:
    return env / ("Scripts" if WINDOWS else "bin") / (name + EXE)


def build(env: Path, package: Path) -> Contents:
    venv.create(env, symlinks=not WINDOWS)
    python = program(env, "python")
    pip: list[str | Path] = [sys.executable, "-I", "-m", "pip", "--python", python]
    if not importlib.util.find_spec("pip"):
        run("set up pip (Debian and Ubuntu need python3-venv)", python, "-I", "-m", "ensurepip")
        pip = [python, "-I", "-m", "pip"]
    options = ["--quiet", "--compile", "--no-user", "--no-input", "--disable-pip-version-check"]
    run(f"install {package.name}", *pip, "install", *options, package)
    answer = run("load the new sift-rift", python, "-I", "-c", _PROBE)
    version, commands, notices = json.loads(answer.splitlines()[-1])
    if "sift" not in commands:
        raise InstallError(f"{package.name} has no sift command")
    if not notices:
        raise InstallError(f"{package.name} has no THIRD_PARTY_NOTICES.txt")
    return Contents(version, commands, Path(notices[0]).read_bytes())
