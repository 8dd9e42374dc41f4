"""Which presenters read an output, and in what order."""

from functools import lru_cache

from sift.presenters import Output, present, table
from sift.presenters.routing import Route

_KNOW_THEIR_LINES = ("git-merge", "make", "npm", "pip")
_MAX_WRAPPERS = 3  # As in a CI log of a task runner that starts another.


class Presented:
    __slots__ = ("is_report", "name", "pieces", "plain", "remarks", "steps", "streams")

    def __init__(self, streams: list[str]) -> None:
        self.plain = streams  # Without terminal noise, but with every line in its place.
        self.streams = streams
        self.name: str | None = None  # The tool's presenter, or else the general one that acted.
        self.is_report = False  # Whether the text is a known tool's own, and so no log.
        self.pieces: list[tuple[str, Route | None]] = []  # If several commands wrote the stream.
        self.remarks: list[str] = []  # For the user, about a presenter that could not act.
        self.steps: list[tuple[str, str]] = []  # Each presenter that acted, and the text after it.

    def change(self, name: str, streams: list[str]) -> None:
        """Take a presenter's result."""
        if streams == self.streams:
            return
        self.streams = streams
        self.steps.append((name, "".join(streams)))
        if self.name in (None, "terminal"):
            self.name = name


def apply(route: Route, output: Output, excluded: list[str]) -> Presented:
    if not route.parts or len(output.streams) > 1:
        return _Reading(route, output, excluded).run()
    from sift.presenters import pieces

    found = pieces.split(output.streams[0], route.parts)
    texts = [piece.text for piece in found]
    plain = list(texts)
    whole = Presented(output.streams)
    for at, piece in enumerate(found):
        if piece.route is None:
            continue
        part = _Reading(piece.route, output.of([piece.text]), excluded).run()
        plain[at] = part.plain[0]
        for name, texts[at] in part.steps:
            whole.change(name, ["".join(texts)])
        whole.is_report = whole.is_report or part.is_report
    whole.plain = ["".join(plain)]
    whole.pieces = [(text, piece.route) for text, piece in zip(texts, found, strict=True)]
    return whole


class _Reading:
    """One stretch of output on its way through the presenters."""

    def __init__(self, route: Route, output: Output, excluded: list[str], depth: int = 0) -> None:
        self.route = route
        self.depth = depth  # How many logs and labels this text stood behind.
        self.excluded = excluded
        self.result = Presented(output.streams)
        self.output = output.of(output.streams)
        self.output.argv = route.argv
        self.output.complete = output.complete and route.is_whole(self.text)
        if not route.has_status:
            self.output.exit_code = None

    @property
    def text(self) -> str:
        return "".join(self.result.streams)

    def run(self) -> Presented:
        route = self.route
        if self._has_terminal_noise():
            self._step("terminal")
            self.result.plain = self.result.streams
        if self._may_run_unknown_tools() and self._unwrap():
            return self.result
        if route.presenter and not self._step(route.presenter):
            return self.result
        self.result.is_report = route.presenter in table.REPORTS
        if route.parts and route.files is None:
            self._by_own_lines()
        if _is_open_ended(route.presenter):
            self._by_evidence()
        is_git = (route.presenter or "").startswith("git")
        is_quotable = route.files is not None and route.is_verbatim(self.text)
        if not (is_git or is_quotable) and _has_any(self.text, table.TRACE_MARKS):
            self._step("traces")
        return self.result

    def _has_terminal_noise(self) -> bool:
        text = self.text
        # Escapes and CRs in a file's content, and so in an uncoloured diff, are part of it.
        is_content = self.route.files is not None or "\n@@ -" in text
        return ("\x1b" in text or "\r" in text) and (not is_content or self.route.asks_colour)

    def _may_run_unknown_tools(self) -> bool:
        route = self.route
        if route.files is not None and not route.is_verbatim(self.text):
            return True  # A saved log.
        tools = [each.presenter for each in route.producers if each.files is None]
        return route.tool == "gh" or any(map(_is_open_ended, tools))

    def _unwrap(self) -> bool:
        """Present the tools inside a CI log, or behind tasks' labels. True for a CI log."""
        if self.depth == _MAX_WRAPPERS:
            return False
        if "Z " in self.text and "ci-log" not in self.excluded:
            from sift.presenters import ci_logs

            logs = [ci_logs.present(text, self._inside) for text in self.result.streams]
            if logs != self.result.streams:
                self.result.change("ci-log", logs)
                return True
        if _marked(self.text) and "task-labels" not in self.excluded:
            from sift.presenters import labels

            tasks = [labels.present(text, self._inside) for text in self.result.streams]
            self.result.change("task-labels", tasks)
        return False

    def _inside(self, text: str) -> str:
        """What evidence alone makes of a part of the output."""
        output = self.output.of([text])
        output.exit_code = None
        return _Reading(Route(), output, self.excluded, self.depth + 1).run().streams[0]

    def _by_own_lines(self) -> None:
        """In a mixed output, run the presenters that know their tool's lines among any others."""
        for each in self.route.producers:
            if each.presenter in _KNOW_THEIR_LINES and "list" not in each.argv:
                self.output.argv = each.argv
                self._step(each.presenter)

    def _by_evidence(self) -> None:
        """Present the blocks that tools are known by, whatever ran them."""
        text = self.text
        suspects = self._suspects()
        if not suspects or ("\ndiff " in f"\n{text}" and "\n@@ -" in text):
            return
        self.output.argv = []  # The command named none of these, so each needs its own evidence.
        for name in _marked(text):
            if name != self.route.presenter and name in suspects:
                self._step(name)
        # Commits' subjects are read as sentences, whatever ran git.
        if "\nAuthor: " in text and "git-log" in dict(self.result.steps):
            self.result.is_report = True

    def _suspects(self) -> list[str]:
        """The presenters whose tools may have run. A file can look like any tool's output."""
        if self.route.files is None:
            return list(table.MARKS)
        tools = [each.presenter for each in self.route.producers if each.files is None]
        if any(map(_is_open_ended, tools)):
            return list(table.MARKS)
        return [name for name in table.MARKS if name in tools]

    def _step(self, name: str) -> bool:
        """Run one presenter. False if the presenter declined."""
        if name in self.excluded:
            return True
        self.output.streams = self.result.streams
        shown = present(name, self.output)
        if shown is not None:
            self.result.change(name, shown)
        return shown is not None


def _is_open_ended(presenter: str | None) -> bool:
    """Whether a command's output may hold that of any tool."""
    return presenter is None or presenter in table.RUNS_OTHER_TOOLS


@lru_cache(maxsize=1)  # Several steps ask about the same text.
def _marked(text: str) -> list[str]:
    """The presenters that are worth trying on a text."""
    marks = {**table.MARKS, "traces": table.TRACE_MARKS}
    return [name for name in marks if _has_any(text, marks[name]) and _has_line(text, name)]


def _has_line(text: str, name: str) -> bool:
    if name not in table.LINE_MARKS:
        return True
    import re

    return bool(re.search(table.LINE_MARKS[name], text, re.MULTILINE))


def _has_any(text: str, marks: tuple[str, ...]) -> bool:
    return any(map(text.__contains__, marks))
