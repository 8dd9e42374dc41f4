"""Launchers that cost one interpreter start and leave the environment as they found it.

pip's own import `re`, obey PYTHONPATH, and go through /bin/sh when the path has a space.
"""

import io
import os
import zipfile
from pathlib import Path

from .environment import BASE_PYTHON, program
from .system import WINDOWS, InstallError

_PORTABLE_SHEBANG = 127  # Linux before 5.1 reads no further.
_LONGEST_SHEBANG = 255


def launcher(env: Path, entry: list[str], pips: Path) -> bytes:
    """A program that calls `entry` in `env`. `pips` is the one that pip made for it."""
    module, function = entry
    call = f"from {module} import {function.partition('.')[0]}\nsys.exit({function}())\n"
    if WINDOWS:
        return _executable(program(env, "python"), f"import sys\n{call}", pips)
    return script(env, call, BASE_PYTHON)


def script(env: Path, call: str, base_python: str) -> bytes:
    python = str(program(env, "python"))
    if line := _shebang(python, "-I"):
        return line + f"import sys\n{call}".encode()
    # The kernel cannot take this path, so start the Python behind it and enter the environment.
    enter = (
        f"import site, sys\nsys.executable = {python!a}\n"
        f"sys.prefix = sys.exec_prefix = {str(env)!a}\nsite.main()\n"
    )
    line = _shebang(base_python, "-IS") or _env_shebang(base_python)
    return line + (enter + call).encode()


def _shebang(python: str, flags: str) -> bytes | None:
    line = os.fsencode(f"#!{python} {flags}\n")
    return line if len(line.split()) == 2 and len(line) <= _PORTABLE_SHEBANG else None


def _env_shebang(python: str) -> bytes:
    quoted = python.replace("\\", "\\\\").replace("'", "\\'")
    line = os.fsencode(f"#!/usr/bin/env -S '{quoted}' -IS\n")
    if len(line) > _LONGEST_SHEBANG or "=" in python or "\n" in python:
        raise InstallError(f"no script can start {python}; set SIFT_PYTHON to a simpler path")
    return line


def _executable(python: Path, code: str, pips: Path) -> bytes:
    """pip's launcher is a stub, a `#!` line and a zip file. Only the stub is kept."""
    theirs = pips.read_bytes()
    with zipfile.ZipFile(pips) as archive:
        stub = theirs[: theirs.rindex(b"#!", 0, archive.infolist()[0].header_offset)]
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr(zipfile.ZipInfo("__main__.py"), code)
    return stub + f'#!"{python}" -I\n'.encode() + packed.getvalue()
