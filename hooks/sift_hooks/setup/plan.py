"""Changes to other programs' files: all are made, each atomically and with a backup, or none."""

import codecs
import os
import tempfile
from collections.abc import Collection
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

from sift.errors import SiftError

MAX_BYTES = 4 << 20
_BACKUP = ".sift-backup"
_RULE_FOLDERS = ("rules", "Rules", ".clinerules")  # A host would read a backup there as a rule.


@dataclass
class Change:
    before: bytes | None
    after: bytes | None
    backup: bool = False
    executable: bool = False
    reasons: list[str] = field(default_factory=list)


class Plan:
    def __init__(self) -> None:
        self._files: dict[Path, Change] = {}
        self.kept: list[str] = []  # What was left alone, because someone has edited it.

    @property
    def changes(self) -> dict[Path, Change]:
        return {path: each for path, each in self._files.items() if each.before != each.after}

    def _file(self, path: Path) -> Change:
        path = Path(os.path.realpath(path))  # A link stays a link, and two names are one file.
        if path not in self._files:
            data = _read(path)
            self._files[path] = Change(data, data)
        return self._files[path]

    def text(self, path: Path) -> str | None:
        """As planned so far, with no BOM, and with LF in place of a CRLF that every line has."""
        if (data := self._file(path).after) is None:
            return None
        try:
            text = data.decode("utf-8-sig")
        except UnicodeDecodeError:
            raise SiftError(f"{path} is not UTF-8; save it as UTF-8") from None
        return text.replace("\r\n", "\n") if _is_crlf(data) else text

    def write(self, path: Path, text: str | None, reason: str, *, backup: bool = True) -> None:
        """None deletes the file."""
        if text == self.text(path):
            return
        change = self._file(path)
        old = change.before or b""
        change.after = None
        if text is not None:
            data = (text.replace("\n", "\r\n") if _is_crlf(old) else text).encode()
            change.after = codecs.BOM_UTF8 * old.startswith(codecs.BOM_UTF8) + data
            change.executable = text.startswith("#!")
        change.backup |= backup and change.before is not None
        change.reasons += [reason] * (reason not in change.reasons)

    def take_back(self, path: Path, rest: str, is_empty: bool, reason: str) -> None:
        """Our part of a shared file is gone. We made it, unless a backup is from before us."""
        first = _read(_backup(path, 1))
        if is_empty and not path.is_symlink() and (first is None or b"sift" in first):
            self.write(path, None, reason)
            self._file(path).backup = False
        else:
            self.write(path, rest, reason)

    def apply(self, roots: Collection[Path]) -> list[Path]:
        """Gives the backups. Folders that become empty go too, but never one of `roots`."""
        backups = []
        with ExitStack() as undo:
            for path, change in self.changes.items():
                if _read(path) != change.before:
                    raise SiftError(f"{path} has just changed; run this again")
                mode = 0o755 if change.executable else 0o644
                mode = path.stat().st_mode & 0o777 if change.before is not None else mode
                if change.backup:
                    names = (_backup(path, number) for number in count(1))
                    backups.append(next(name for name in names if not os.path.lexists(name)))
                    _put(backups[-1], change.before, mode)
                    undo.callback(backups[-1].unlink)
                _put(path, change.after, mode)
                undo.callback(_put, path, change.before, mode)
            undo.pop_all()
        for path in (path for path, change in self.changes.items() if change.after is None):
            with suppress(OSError):
                for folder in path.parents:
                    if any(root.resolve().is_relative_to(folder) for root in roots):
                        break
                    folder.rmdir()
        return backups


def _is_crlf(data: bytes) -> bool:
    return 0 < data.count(b"\r\n") == data.count(b"\n")


def _backup(path: Path, number: int) -> Path:
    folder = path.parent.parent if path.parent.name in _RULE_FOLDERS else path.parent
    return folder / f"{path.name}{_BACKUP}{f'-{number}' * (number > 1)}"


def _read(path: Path) -> bytes | None:
    if not os.path.lexists(path):
        return None
    if not path.is_file() or path.stat().st_size > MAX_BYTES:
        raise SiftError(f"{path} is not a regular file of at most {MAX_BYTES >> 20} MiB")
    return path.read_bytes()


def _put(path: Path, data: bytes | None, mode: int) -> None:
    if data is None:
        path.unlink()
        return
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        fd, partial = tempfile.mkstemp(prefix=f".{path.name}.", dir=path.parent)
        try:
            with open(fd, "wb") as file:
                file.write(data)
                file.flush()
                os.fsync(fd)
            os.chmod(partial, mode)
            os.replace(partial, path)
        finally:
            Path(partial).unlink(missing_ok=True)
    except OSError as error:
        raise SiftError(f"cannot write {path}: {error.strerror}; nothing was changed") from None
