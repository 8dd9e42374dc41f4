"""install.json: where a copy came from, and which files beside it are the installer's."""

import hashlib
import json
from dataclasses import asdict, dataclass, fields
from pathlib import Path

from .system import InstallError

NAME = "install.json"
VERSION = 1


@dataclass(frozen=True)
class Record:
    kind: str
    source: str
    pinned: str | None
    installed: str
    directory: str
    python: str
    files: dict[str, str]

    def owns(self, path: Path) -> bool:
        return path.is_file() and self.files.get(path.name) == digest(path.read_bytes())

    def save(self, env: Path) -> None:
        (env / NAME).touch(0o600)  # A URL may hold a token.
        (env / NAME).write_text(json.dumps({"version": VERSION, **asdict(self)}, indent=2) + "\n")


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def load(env: Path) -> Record | None:
    path = env / NAME
    if not path.exists():
        return None
    try:
        saved = json.loads(path.read_bytes())
        if saved["version"] != VERSION:
            raise InstallError(f"{path} has format {saved['version']}; use a newer installer")
        record = Record(*(saved[field.name] for field in fields(Record)))
        if any(Path(name).name != name for name in record.files.keys()):  # noqa: SIM118
            raise ValueError("it names a file in another directory")
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        advice = f"delete {env.parent} and the launchers beside it, then install again"
        raise InstallError(f"{path} is damaged ({error!r}); {advice}") from error
    return record
