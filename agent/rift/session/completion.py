"""What could finish a `/command` or an `@path`."""

import time
from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

from rift.cancel import Cancel
from rift.runtime.core import Runtime
from rift.runtime.tools import ToolContext

_MOST_PATHS = 50_000
_REINDEX = 5  # Seconds.


class Completion(NamedTuple):
    text: str
    about: str = ""


def commands(word: str, known: Iterable[tuple[str, str]]) -> list[Completion]:
    """Of the `known` names and descriptions, those that hold the word. Its own start is first."""
    wanted = word.removeprefix("/").lower()
    found = [Completion(f"/{name}", about) for name, about in known if wanted in name.lower()]
    return sorted(found, key=lambda each: (not each.text.startswith(word), each.text))


class Paths:
    def __init__(self) -> None:
        self._paths: list[str] = []
        self._indexed = float("-inf")

    def complete(self, runtime: Runtime, word: str) -> list[Completion]:
        from rift.extensions.common import files
        from rift.extensions.common.walk import walk

        if time.monotonic() - self._indexed > _REINDEX:
            context = ToolContext(runtime, Cancel())
            found = islice(walk(context, context.cwd), _MOST_PATHS)
            self._paths = [files.shown(context, path) for path in found]
            self._indexed = time.monotonic()
        wanted = word.lower()

        def rank(path: str) -> tuple[bool, bool, int]:
            name = path.rpartition("/")[2].lower()
            return path != word, not name.startswith(wanted), len(path)

        paths = sorted((path for path in self._paths if wanted in path.lower()), key=rank)
        return [Completion(f'@"{path}"' if " " in path else f"@{path}") for path in paths[:50]]
