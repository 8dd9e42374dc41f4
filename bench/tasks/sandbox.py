"""Runs a command under bubblewrap. It can write only its own folders, and has no network."""

import importlib.util
import os
import shutil
import subprocess
import sys
import sysconfig
from dataclasses import dataclass
from pathlib import Path

_SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib64", "/etc/alternatives", "/etc/ld.so.cache")


def installation(program: str) -> Path:
    """The folder that a program needs: its node_modules, or the one above its bin."""
    path = Path(program).resolve()
    modules = [folder for folder in path.parents if folder.name == "node_modules"]
    if modules:
        return modules[-1]
    return path.parents[1] if path.parent.name == "bin" else path


def _own_sources() -> list[str]:
    """Where an editable install has rift and sift. The tasks and their solutions stay unseen."""
    specs = map(importlib.util.find_spec, ("rift", "sift", "sift_hooks", "sift_launcher"))
    return [(spec.submodule_search_locations or [str(spec.origin)])[0] for spec in specs if spec]


@dataclass(frozen=True)
class Sandbox:
    folder: Path  # Holds `project` and `home`.
    programs: tuple[str, ...] = ()  # What must run inside, besides the system's own.

    def run(
        self, command: list[str], env: dict[str, str], seconds: float
    ) -> subprocess.CompletedProcess[bytes]:
        """A command that runs out of time is killed, and has the status 124."""
        programs = [*self.programs, *filter(None, [shutil.which("node")])]
        readable = [*_SYSTEM, sys.prefix, sys.base_prefix, *_own_sources()]
        readable += [str(installation(program)) for program in programs]
        search = [sysconfig.get_path("scripts")]
        search += [os.path.dirname(os.path.realpath(program)) for program in programs]
        argv = ["bwrap", "--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"]
        argv += ["--dev", "/dev", "--proc", "/proc", "--tmpfs", "/tmp"]
        for path in readable:
            argv += ["--ro-bind-try", path, path]
        argv += ["--bind", str(self.folder / "project"), "/project", "--chdir", "/project"]
        argv += ["--bind", str(self.folder / "home"), "/home/user"]
        base = {"HOME": "/home/user", "LANG": "C.UTF-8", "PYTHONDONTWRITEBYTECODE": "1"}
        base["PATH"] = os.pathsep.join([*search, "/usr/bin", "/bin"])
        try:
            return subprocess.run(
                [*argv, *command],
                env=base | env,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=seconds,
            )
        except subprocess.TimeoutExpired as late:
            return subprocess.CompletedProcess(command, 124, late.stdout or b"", late.stderr or b"")
