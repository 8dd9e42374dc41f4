"""Questions that wait for a client's answer, by id. No answer never grants anything."""

import itertools
import queue
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress

from rift.cancel import TICK, Cancel
from rift.messages import Json
from rift.runtime.changes import Change
from rift.runtime.host import Host


class Questions(Host):
    def __init__(self, send: Callable[..., None]) -> None:
        self.capabilities = frozenset({"ask", "notify"})
        self.is_gone = False
        self.flag: Callable[[], Cancel] = Cancel  # Gives that of the work which is asking.
        self._send, self._ids, self._lock = send, itertools.count(1), threading.Lock()
        self._open: dict[int, tuple[str, queue.SimpleQueue[Json]]] = {}

    def _wait(self, event: str, **fields: object) -> Json | None:
        answers, flag = queue.SimpleQueue[Json](), self.flag()
        with self._lock:
            self._open[number := next(self._ids)] = event, answers
            self._send(event, id=number, **fields)
        try:
            while not (self.is_gone or flag.is_set()):
                with suppress(queue.Empty):
                    return answers.get(timeout=TICK)
        finally:
            del self._open[number]
        if event == "edit_review":
            self._send("edit_review_closed", id=number)
        return None

    def answered(self, event: str, command: Json) -> None:
        number = command.get("id")
        if type(number) is int and (found := self._open.get(number)) and found[0] == event:
            found[1].put(command)

    def ask(
        self,
        question: str,
        options: Sequence[str] | None = None,
        secret: bool = False,
        detail: str = "",
    ) -> str | None:
        ours = list(options or [])
        theirs = ours[::-1] if ours == ["skip", "trust"] else list(ours)
        if ours[:1] == ["allow once"] and detail.startswith("@@ line"):  # An edit's, in its words.
            theirs = ["allow", *ours[-2:0:-1], ours[-1]]
        lines = detail.split("\n") if detail else []
        said = (self._wait("ask", question=question, detail=lines, choices=theirs) or {}).get(
            "text"
        )
        said = "allow once" if said == "allow" and said in theirs and said not in ours else said
        return said if isinstance(said, str) else None

    def review(self, tool: str, change: Change) -> str | None:
        segments = [
            {"same": True, "lines": old} if old == new else {"same": False, "old": old, "new": new}
            for old, new in change.segments()
        ]
        texts = {"path": change.path, "old": change.old or "", "new": change.new}
        decision = self._wait("edit_review", tool=tool, segments=segments, **texts) or {}
        content = change.new if decision.get("content") is None else decision["content"]
        return content if decision.get("apply") is True and isinstance(content, str) else None

    def notify(self, message: str, level: str = "info") -> None:
        self._send("info" if level == "info" else "warning", text=message)
