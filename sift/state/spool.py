"""A second place for state, for a command in a sandbox that can write only temporary files.

A hook outside the sandbox opens the spool, and later moves what it holds to the state directory.
"""

import os
import stat
import sys
import zlib

from sift import state

USAGE = ".usage"
ORIGINAL = ".original"
_MAX_BYTES = {USAGE: 16 << 10, ORIGINAL: 16 << 20}


def _path() -> str:
    whose = zlib.crc32(os.fsencode(state.state_dir()))
    return os.path.join(os.environ.get("TMPDIR") or "/tmp", f"sift-spool-{whose:08x}")


def directory() -> str | None:
    """The spool, if a hook has opened one and nobody else can get into it."""
    if sys.platform == "win32":
        return None
    try:
        found = os.lstat(_path())
    except OSError:
        return None
    is_private = found.st_uid == os.getuid() and not found.st_mode & 0o077
    return _path() if is_private and stat.S_ISDIR(found.st_mode) else None


def create() -> None:
    try:
        os.mkdir(_path(), 0o700)
    except OSError:
        pass  # It is there already, or `directory` will not offer it.


def put(name: str, parts: list[bytes]) -> None:
    if (folder := directory()) is None:
        raise FileNotFoundError("there is no spool")
    state.write_whole(os.path.join(folder, name), parts)


def names(ending: str) -> dict[str, str]:
    """Each spooled file's path, by its name without the ending."""
    folder = directory()
    return {
        name.removesuffix(ending): os.path.join(folder, name)
        for name in sorted(os.listdir(folder) if folder else ())
        if folder and name.endswith(ending) and name.removesuffix(ending).isalnum()
    }


def claim(path: str) -> bytes | None:
    """Take a file out of the spool. None if another sift did, or if it is none of ours."""
    taken = f"{path}.{os.getpid()}.taken"
    try:
        os.rename(path, taken)
        try:
            # The sandbox wrote this, so it must not lead us to a file that the sandbox cannot read.
            flags = os.O_RDONLY | getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0)
            with open(os.open(taken, flags), "rb") as file:
                size = os.fstat(file.fileno()).st_size
                return file.read(size) if 0 < size <= _MAX_BYTES[path[path.rfind(".") :]] else None
        finally:
            os.remove(taken)
    except OSError:
        return None
