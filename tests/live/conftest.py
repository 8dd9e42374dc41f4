"""Real hosts, from the folders in LIVE_HOSTS only: never one that the user has on PATH."""

import copy
import json
import os
import shlex
import shutil
import subprocess
import sys
import uuid
from pathlib import Path

import pytest

from tests.live.hosts import RECIPES
from tests.support import SIFT

FOLDERS = os.environ.get("LIVE_HOSTS", "")
PASSING = "".join(f"def test_case_{n}(): pass\n" for n in range(60))


class Live:
    def __init__(self, root, recipe):
        self.recipe = recipe
        self.home = root / "it's home"
        self.project = self.home / "project"
        self.sift_path = self.home / "my bin" / "sift"
        for folder in (self.project, self.sift_path.parent, root / "tmp"):
            folder.mkdir(parents=True)
        self.sift_path.symlink_to(SIFT)
        self.program(
            "pytest", f'exec {shlex.quote(sys.executable)} -Bm pytest -p no:cacheprovider "$@"'
        )
        self.program("suite", 'exec pytest "$@"')
        self.write({"project/test_it.py": f"{PASSING}def test_sum(): assert 1 + 1 == 3\n"})
        self.write({"project/Makefile": "denied other:\n\ttouch ran\n", **recipe.files})
        path = f"{self.sift_path.parent}:{FOLDERS}:/usr/bin:/bin:/usr/sbin"
        self.env = {"HOME": str(self.home), "TMPDIR": str(root / "tmp"), "PATH": path}
        self.env |= {"SHELL": "/bin/bash", "LANG": "C.UTF-8", **recipe.env}
        self.run("git", "init", "-q")

    def write(self, files):
        for name, text in files.items():
            (self.home / name).parent.mkdir(parents=True, exist_ok=True)
            (self.home / name).write_text(text)

    def program(self, name, script):
        self.write({f"my bin/{name}": f"#!/bin/sh\n{script}\n"})
        (self.sift_path.parent / name).chmod(0o755)

    def run(self, *argv):
        options = {"cwd": self.project, "env": self.env, "stdin": subprocess.DEVNULL}
        return subprocess.run(argv, capture_output=True, text=True, timeout=180, **options)

    def offline(self, *argv):
        return self.run("unshare", "-n" if os.geteuid() == 0 else "-rn", *argv)

    def sift(self, *words):
        done = self.offline(self.sift_path, *words)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def init(self, *flags):
        return self.sift("init", "--agent", self.recipe.agent, *flags)

    def records(self):
        return json.loads(self.sift("gain", "--history", "--json"))["history"]

    def converse(self, *steps):
        """What the model saw of each step."""
        model = Path(__file__).with_name("model.py")
        argv = shlex.split(self.recipe.line.replace("UNIQUE", str(uuid.uuid4())))
        done = self.offline(sys.executable, model, json.dumps(steps), *argv)
        found = json.loads(done.stdout or "{}")
        assert len(found.get("saw", ())) == len(steps), done.stderr[-3000:]
        self.errors = found["errors"]
        return found["saw"]


@pytest.fixture
def live(tmp_path):
    def start(name):
        program = RECIPES[name].line.split()[0]
        if not FOLDERS or not shutil.which(program, path=FOLDERS):
            pytest.skip(f"needs {program} in LIVE_HOSTS")
        return Live(tmp_path, copy.copy(RECIPES[name]))

    return start
