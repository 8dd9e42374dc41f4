"""The installation directory. An update is built aside, then moved in whole or not at all."""

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from . import record
from .environment import EXE
from .system import WINDOWS, InstallError, run

PRIVATE = ".sift-rift"


class Target:
    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self.sift = directory / f"sift{EXE}"
        self.private = directory / PRIVATE
        self.env = self.private / "env"  # Hosts' settings name its Python, so it never moves.
        self.work = self.private / "work"
        self._previous = self.private / "previous"

    @contextmanager
    def locked(self) -> Iterator[None]:
        self.private.mkdir(parents=True, exist_ok=True)
        with ExitStack() as cleanup, open(self.private / "lock", "wb") as lock:
            _lock(lock.fileno(), self.directory)
            cleanup.callback(self._drop_if_unused)  # Windows needs the lock closed first.
            self._tidy()
            self.work.mkdir()
            try:
                yield
            finally:
                self._tidy()

    def _drop_if_unused(self) -> None:
        if not self.env.exists() and not self._previous.exists():
            _delete(self.private)

    def _tidy(self) -> None:
        if self._previous.exists() and not self.env.exists():  # Killed between two renames.
            self._previous.rename(self.env)
        _delete(self._previous)
        _delete(self.work)

    def switch(self, staged: Path, files: dict[str, bytes], old: record.Record | None) -> None:
        outgoing = self._owned(old)
        for name, data in files.items():
            path = self.directory / name
            same = path.is_file() and path.read_bytes() == data
            if os.path.lexists(path) and not same and path not in outgoing:
                raise InstallError(
                    f"{path} was edited or is another program's; move it, or set SIFT_INSTALL_DIR"
                )
            if same:
                outgoing.discard(path)
            else:
                (self.work / name).write_bytes(data)
                (self.work / name).chmod(0o644 if name.endswith(".txt") else 0o755)
        moves = [(self.env, self._previous), (staged, self.env)]
        moves += [(path, self.work / f"{path.name}.old") for path in outgoing]
        moves += [(self.work / name, self.directory / name) for name in files]
        with ExitStack() as undo:
            _move(moves, undo)
            run("start the installed sift", self.sift, "--version")
            undo.pop_all()

    def remove(self, old: record.Record) -> list[Path]:
        """Gives the files that stay because someone changed them."""
        with ExitStack() as undo:
            _move([(path, self.work / path.name) for path in (self.env, *self._owned(old))], undo)
            undo.pop_all()
        return [path for name in old.files if os.path.lexists(path := self.directory / name)]

    def _owned(self, old: record.Record | None) -> set[Path]:
        return set(filter(old.owns, map(self.directory.joinpath, old.files))) if old else set()


def _move(moves: list[tuple[Path, Path]], undo: ExitStack) -> None:
    for origin, destination in moves:
        if not origin.exists():
            continue
        try:
            origin.rename(destination)
        except OSError as error:
            hint = "; close the programs that are using sift" if WINDOWS else ""
            raise InstallError(f"could not move {origin}: {error.strerror}{hint}") from error
        undo.callback(destination.rename, origin)


def _delete(folder: Path) -> None:
    if WINDOWS:  # git makes its objects read-only, and Windows will not delete those.
        for path in folder.rglob("*"):
            with suppress(OSError):
                path.chmod(0o700)
    shutil.rmtree(folder, ignore_errors=True)


def _lock(descriptor: int, directory: Path) -> None:
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError) as error:
        raise InstallError(f"another installer is working in {directory}") from error
