"""What the user has said about things in a project that would run, or would name a server."""

import hashlib
from pathlib import Path

from rift.errors import ConfigurationError
from rift.loader import files
from rift.runtime.host import Host

QUESTION = "Trust {} of this project? It can run commands and choose servers."
CHOICES = ["skip", "trust"]


class Trust:
    """An answer holds for one project and one exact content."""

    def __init__(self, path: Path, project: Path, host: Host) -> None:
        self._path, self._project, self._host = path, str(project.resolve()), host
        self.deferred = (
            False  # Collect questions in `pending`, for the host to ask in its own time.
        )
        self.pending: dict[str, bytes] = {}

    def _answers(self) -> dict[str, bool]:
        try:
            return dict(files.read(self._path).get("projects", {}).get(self._project, {}).items())
        except AttributeError:
            raise ConfigurationError(
                f"Fix {self._path}: projects must map paths to objects"
            ) from None

    def _save(self, answers: dict[str, bool]) -> None:
        projects = files.read(self._path).get("projects", {})
        files.write(self._path, {"projects": projects | {self._project: answers}})

    def answer(self, what: str, content: bytes) -> bool | None:
        return self._answers().get(_key(what, content))

    def decide(self, what: str, content: bytes, is_trusted: bool) -> None:
        self._save(self._answers() | {_key(what, content): is_trusted})

    def forget_refusals(self) -> None:
        if False in (answers := self._answers()).values():
            self._save({key: True for key, is_trusted in answers.items() if is_trusted})

    def _ask(self, what: str, content: bytes) -> bool:
        """No answer stores nothing."""
        said = self._host.ask(
            QUESTION.format(what), CHOICES, False, content.decode(errors="replace")
        )
        if said in CHOICES:
            self.decide(what, content, said == "trust")
        return said == "trust"

    def trusts(self, what: str, content: bytes) -> bool:
        if (known := self.answer(what, content)) is not None:
            return known
        if "ask" in self._host.capabilities and not self.deferred:
            return self._ask(what, content)
        self.pending[what] = content
        return False


def _key(what: str, content: bytes) -> str:
    return hashlib.sha256(what.encode(errors="replace") + b"\0" + content).hexdigest()
