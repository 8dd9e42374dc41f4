"""Which presenters read an output, and in what order."""

from sift.presenters import Output, present, table
from sift.presenters.routing import Route


class Presented:
    __slots__ = ("is_report", "name", "plain", "steps", "streams")

    def __init__(self, streams: list[str]) -> None:
        self.plain = streams  # Without terminal noise, but with every line in its place.
        self.streams = streams
        self.name: str | None = None  # The tool's presenter, or else the general one that acted.
        self.is_report = False  # Whether the text is a known tool's own, and so no log.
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
    return whole


class _Reading:
    """One stretch of output on its way through the presenters."""

    def __init__(self, route: Route, output: Output, excluded: list[str]) -> None:
        self.route = route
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
        if route.presenter and not self._step(route.presenter):
            return self.result
        self.result.is_report = route.presenter in table.REPORTS
        if route.presenter is None or route.presenter in table.RUNS_OTHER_TOOLS:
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

    def _by_evidence(self) -> None:
        """Present the blocks that tools are known by, whatever ran them."""
        text = self.text
        if "\ndiff " in f"\n{text}" and "\n@@ -" in text:
            return
        self.output.argv = []  # The command named none of these, so each needs its own evidence.
        for name in self._suspects():
            if name != self.route.presenter and _has_any(text, table.MARKS[name]):
                self._step(name)

    def _suspects(self) -> list[str]:
        """The presenters whose tools may have run. A file can look like any tool's output."""
        if self.route.files is None:
            return list(table.MARKS)
        tools = [each.presenter for each in self.route.producers if each.files is None]
        if None in tools or not table.RUNS_OTHER_TOOLS.isdisjoint(tools):
            return list(table.MARKS)
        return [name for name in table.MARKS if name in tools]

    def _step(self, name: str) -> bool:
        """False if the presenter declined."""
        if name in self.excluded:
            return True
        self.output.streams = self.result.streams
        shown = present(name, self.output)
        if shown is not None:
            self.result.change(name, shown)
        return shown is not None


def _has_any(text: str, marks: tuple[str, ...]) -> bool:
    return any(mark in text for mark in marks)
