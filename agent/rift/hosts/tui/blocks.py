"""One entry of a pane, as lines of a given width. Text is never read as markup or as escapes."""

import functools
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from rich.cells import cell_len, chop_cells
from rich.console import Console
from rich.style import Style
from rich.text import Text
from textual.strip import Strip

from rift.extensions.common.text import inert
from rift.hosts.tui.themes import Palette

CONSOLE = Console(color_system="truecolor", force_terminal=True, no_color=False)
_MOST_DIFF = 40  # Lines of one change that the activity pane shows until it is clicked.


class Line(NamedTuple):
    strip: Strip
    continues: bool = False  # It was wrapped, so a copy joins it to the next.


BLANK = Line(Strip([]))


def tone(palette: Palette, name: str) -> Style:
    colour = getattr(palette, name)
    return Style(color=colour, dim=(colour == "default" and name == "muted") or None)


def wrapped(text: Text, width: int, *, at_words: bool = True) -> Iterator[Line]:
    """No character is lost at a wrap, so that a copy is exact."""
    for line in text.split("\n", allow_blank=True):
        line.expand_tabs(4)
        plain, cuts, used, at = line.plain, [], 0, 0
        words = re.findall(r"\S+\s*|\s+", plain) if at_words else [plain]
        for word in words if cell_len(plain) > width else ():
            for piece in chop_cells(word, width):
                if used and used + cell_len(piece.rstrip() if at_words else piece) > width:
                    cuts.append(at)
                    used = 0
                used, at = used + cell_len(piece), at + len(piece)
        for number, part in enumerate(line.divide(cuts)):
            segments = part.render(CONSOLE)
            strip = Strip(list(segments)).apply_style(CONSOLE.get_style(line.style or ""))
            yield Line(strip, number < len(cuts))


def _diff_lines(lines: Iterable[str], width: int, palette: Palette) -> Iterator[Line]:
    tones = {"+": "green", "-": "red", "@": "accent", "#": "yellow", " ": "text"}
    for line in lines:
        name = "muted" if line.startswith(("+++ ", "--- ")) else tones.get(line[:1], "muted")
        yield from wrapped(Text(line, tone(palette, name)), width, at_words=False)


class Block:
    """`kind` is user, markdown, thinking, diff, brief (one line), or a colour for plain text."""

    def __init__(self, kind: str, text: str, *, gap: bool = True, folded: bool = False) -> None:
        self.kind, self.text, self.gap, self.folded = kind, text, gap, folded
        self._key: object = None
        self._lines: list[Line] = []

    def lines(self, width: int, palette: Palette) -> list[Line]:
        if (key := (self.kind, self.text, self.folded, width, palette)) != self._key:
            self._key = key
            self._lines = [*self._drawn(max(width, 4), palette), *[BLANK] * self.gap] or [BLANK]
        return self._lines

    def _drawn(self, width: int, palette: Palette) -> Iterable[Line]:
        muted = tone(palette, "muted")
        if self.kind == "thinking" and self.folded:
            return wrapped(Text(f"▸ thinking ({self.text.count(' ') + 1} words)", muted), width)
        text = inert(self.text).strip("\n")
        if self.kind == "markdown":
            from rift.hosts.tui import markdown

            return markdown.lines(text, width, palette)
        if self.kind == "diff":
            rows = text.split("\n")
            if self.folded and len(rows) > _MOST_DIFF:
                rows[_MOST_DIFF:] = [f"▸ {len(rows) - _MOST_DIFF} more lines"]
            return _diff_lines(rows, width, palette)
        if self.kind == "thinking":
            rows = f"▾ thinking\n{text}".split("\n")
            return (each for row in rows for each in _plain(row, muted + Style(italic=True), width))
        if self.kind == "brief":
            brief = Text(text, muted)
            brief.truncate(width, overflow="ellipsis")
            return wrapped(brief, width)
        if self.kind == "user":
            return wrapped(Text(f"❯ {text}", tone(palette, "accent") + Style(bold=True)), width)
        return wrapped(Text(text, tone(palette, self.kind)), width)


@functools.lru_cache(1024)
def _plain(row: str, style: Style, width: int) -> list[Line]:
    return list(wrapped(Text(row, style), width))
