"""Questions that wait for a client's answer, by id. No answer never grants anything."""

import itertools
import queue
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress

from rift.cancel import TICK, current
from rift.messages import Json
from rift.runtime.changes import Change
from rift.runtime.host import Host


class Questions(Host):
    def __init__(self, send: Callable[..., None]) -> None:
        self.capabilities = frozenset({"ask", "notify"})
        self.is_gone = False
        self._send, self._ids, self._lock = send, itertools.count(1), threading.Lock()
        self._open: dict[int, tuple[str, Callable[[Json], object]]] = {}

    def post(self, event: str, on_answer: Callable[[Json], object], **fields: object) -> int:
        """`on_answer` runs before the client's next line is read."""
        with self._lock:
            self._open[number := next(self._ids)] = event, on_answer
            self._send(event, id=number, **fields)
        return number

    def _wait(self, event: str, **fields: object) -> Json | None:
        answers, flag = queue.SimpleQueue[Json](), current()
        number = self.post(event, answers.put, **fields)
        while not (self.is_gone or flag.is_set()):
            with suppress(queue.Empty):
                return answers.get(timeout=TICK)
        self._open.pop(number, None)
        if event == "edit_review":
            self._send("edit_review_closed", id=number)
        return None

    def answered(self, event: str, command: Json) -> None:
        number = command.get("id")
        if type(number) is int and (found := self._open.get(number)) and found[0] == event:
            self._open.pop(number, None)
            found[1](command)

    def ask(
        self,
        question: str,
        options: Sequence[str] | None = None,
        secret: bool = False,
        detail: str = "",
    ) -> str | None:
        ours = theirs = list(options or [])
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
