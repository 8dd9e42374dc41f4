"""Recorded runs, replayed by a stand-in program with the recorded command's name.

A case is a folder with `stdout`, `stderr`, and a `case.json` that gives `argv` and `exit`.
"""

import argparse
import json
import os
import shlex
import shutil
import sysconfig
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SIFT = str(Path(sysconfig.get_path("scripts"), "sift"))


@dataclass(frozen=True)
class Case:
    folder: Path
    argv: list[str]
    exit: int
    family: str

    def output(self) -> bytes:
        return (self.folder / "stdout").read_bytes() + (self.folder / "stderr").read_bytes()

    def stage(self, scratch: Path) -> dict[str, str]:
        """Write the stand-in under `scratch`, and give the environment that finds it there."""
        name = self.argv[0]
        program = scratch / (name if "/" in name else f"bin/{name}")
        program.parent.mkdir(parents=True, exist_ok=True)
        cat = shutil.which("cat")
        out, err = (shlex.quote(str(self.folder / stream)) for stream in ("stdout", "stderr"))
        log = f'echo "$*" >> {shlex.quote(str(scratch / "calls"))}'
        program.write_text(f"#!/bin/sh\n{log}\n{cat} {out}\n{cat} {err} >&2\nexit {self.exit}\n")
        program.chmod(0o755)
        return environment(scratch)


def environment(scratch: Path) -> dict[str, str]:
    """A scratch home, so that both tools run on their defaults and record as they usually do."""
    path = f"{scratch}/bin:{os.environ['PATH']}"
    return {"PATH": path, "HOME": str(scratch), "LANG": "C.UTF-8", "RTK_TELEMETRY_DISABLED": "1"}


def parser(description: str | None) -> argparse.ArgumentParser:
    found = argparse.ArgumentParser(description=description)
    found.add_argument("--corpus", type=Path, default=ROOT / "tests/fixtures/runs")
    return found


def load(corpus: Path) -> list[Case]:
    cases = []
    for path in sorted(corpus.resolve().glob("*/case.json")):
        found = json.loads(path.read_text())
        cases.append(Case(path.parent, found["argv"], found["exit"], found["family"]))
    if not cases:
        raise SystemExit(f"{corpus} holds no cases")
    return cases
