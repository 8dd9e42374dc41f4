"""Child programs, and the error that a user is shown."""

import os
import subprocess
from pathlib import Path

WINDOWS = os.name == "nt"
# Meant for the user's own project; they would send pip or git somewhere else.
_REDIRECTS = (
    *("PYTHON", "PIP_TARGET", "PIP_PREFIX", "PIP_ROOT", "PIP_PYTHON"),
    *("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"),
)


class InstallError(Exception):
    pass


def run(purpose: str, *argv: str | Path) -> str:
    """The program's output. If it fails, the error says that we could not `purpose`."""
    env = {name: value for name, value in os.environ.items() if not name.startswith(_REDIRECTS)}
    try:
        done = subprocess.run(argv, env=env, stdin=subprocess.DEVNULL, capture_output=True)
    except OSError as error:
        raise InstallError(f"could not {purpose}: {argv[0]}: {error.strerror}") from error
    if done.returncode:
        said = (done.stdout + done.stderr).decode(errors="replace").strip()
        raise InstallError(f"could not {purpose} (status {done.returncode})\n{said}")
    return done.stdout.decode(errors="replace")
