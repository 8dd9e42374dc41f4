"""Which presenters read an output, and in what order."""

from sift.presenters import Output, present, table
from sift.presenters.routing import Route


class Presented:
    __slots__ = ("is_report", "name", "plain", "streams")

    def __init__(self, streams: list[str]) -> None:
        self.plain = streams  # Without terminal noise, but with every line in its place.
        self.streams = streams
        self.name: str | None = None  # The tool's presenter, or else the general one that acted.
        self.is_report = False  # Whether the text is a known tool's own, and so no log.


def apply(route: Route, output: Output, excluded: list[str]) -> Presented:
    result = Presented(output.streams)

    def step(name: str) -> bool:
        """False if the presenter declined."""
        if name in excluded:
            return True
        output.streams = result.streams
        shown = present(name, output)
        if shown is not None and shown != result.streams:
            result.streams = shown
            result.name = result.name if result.name not in (None, "terminal") else name
        return shown is not None

    if route.filtered:
        return result
    text = "".join(output.streams)
    # Escapes and CRs in a file's content, and so in an uncoloured diff, are part of it.
    is_content = route.files is not None or "\n@@ -" in text
    if ("\x1b" in text or "\r" in text) and (not is_content or route.asks_colour):
        step("terminal")
        result.plain, text = result.streams, "".join(result.streams)
    if route.presenter and not step(route.presenter):
        return result
    result.is_report = route.presenter in table.REPORTS
    if route.files is not None:
        if not route.is_verbatim(text) and _has_any(text, table.TRACE_MARKS):
            step("traces")
        return result
    if route.presenter is None or route.presenter in table.RUNS_OTHER_TOOLS:
        if "\ndiff " in f"\n{text}" and "\n@@ -" in text:
            return result
        output.argv = []  # The command named none of these, so each needs its own evidence.
        for name, marks in table.MARKS.items():
            if name != route.presenter and _has_any(text, marks):
                step(name)
    if not (route.presenter or "").startswith("git") and _has_any(text, table.TRACE_MARKS):
        step("traces")
    return result


def _has_any(text: str, marks: tuple[str, ...]) -> bool:
    return any(mark in text for mark in marks)
