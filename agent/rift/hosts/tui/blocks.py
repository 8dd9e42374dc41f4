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
from rift.hosts.tui.calls import Call
from rift.hosts.tui.themes import Palette

CONSOLE = Console(color_system="truecolor", force_terminal=True, no_color=False)
_MOST_DIFF = 40  # Lines of one change that the activity pane shows until it is clicked.
_MOST_PROMPT = 12  # The same, for a prompt in the transcript.
_PIECE_LINES = 50
_PIECE_CHARACTERS = 10_000


class Line(NamedTuple):
    strip: Strip
    continues: bool = False  # It was wrapped, so a copy joins it to the next.


BLANK = Line(Strip([]))


def tone(palette: Palette, name: str) -> Style:
    colour = getattr(palette, name)
    return Style(color=colour, dim=(colour == "default" and name == "muted") or None)


def wrapped(text: Text, width: int, *, at_words: bool = True) -> Iterator[Line]:
    """Wrap text to a width. No character is lost, so that a copy is exact."""
    for line in text.split("\n", allow_blank=True):
        line.expand_tabs(4)
        cuts = _cuts(line.plain, width, at_words)
        for number, part in enumerate(line.divide(cuts)):
            segments = part.render(CONSOLE)
            strip = Strip(list(segments)).apply_style(CONSOLE.get_style(line.style or ""))
            yield Line(strip, number < len(cuts))


def _cuts(line: str, width: int, at_words: bool) -> list[int]:
    """The offsets at which a line goes on in a new row."""
    if cell_len(line) <= width:
        return []
    cuts = []
    offset = 0
    filled = 0
    for word in re.findall(r"\S+\s*|\s+", line) if at_words else [line]:
        for piece in chop_cells(word, width):
            if filled and filled + cell_len(piece.rstrip() if at_words else piece) > width:
                cuts.append(offset)
                filled = 0
            filled += cell_len(piece)
            offset += len(piece)
    return cuts


def _shortened(text: str, most: int) -> str:
    """The first lines, and a count of the rest."""
    rows = text.split("\n")
    if len(rows) <= most:
        return text
    return "\n".join([*rows[:most], f"▸ {len(rows) - most} more lines"])


def _diff_lines(lines: Iterable[str], width: int, palette: Palette) -> Iterator[Line]:
    tones = {"+": "green", "-": "red", "@": "accent", "#": "yellow", " ": "text"}
    for line in lines:
        name = "muted" if line.startswith(("+++ ", "--- ")) else tones.get(line[:1], "muted")
        yield from wrapped(Text(line, tone(palette, name)), width, at_words=False)


class Block:
    """`kind` is user, markdown, thinking, diff, output, brief (one line), or a colour."""

    def __init__(
        self,
        kind: str,
        text: str,
        *,
        gap: bool = True,
        folded: bool = False,
        call: Call | None = None,
    ) -> None:
        self.kind = kind
        self.text = text
        self.gap = gap  # A blank line follows it.
        self.folded = folded
        self.call = call  # What a click on it opens.
        self._key: object = None
        self._lines: list[Line] = []

    @property
    def rows(self) -> int:
        """Its lines, before any are wrapped."""
        return self.text.count("\n") + 1

    def lines(self, width: int, palette: Palette) -> list[Line]:
        if (key := (self.kind, self.text, self.folded, width, palette)) != self._key:
            self._key = key
            self._lines = list(self._drawn(max(width, 4), palette))
            if self.gap or not self._lines:
                self._lines.append(BLANK)
        return self._lines

    def _drawn(self, width: int, palette: Palette) -> Iterable[Line]:
        muted = tone(palette, "muted")
        if self.kind == "thinking" and self.folded:
            return wrapped(Text(f"▸ thinking ({self.text.count(' ') + 1} words)", muted), width)
        if self.kind == "output":
            return wrapped(Text(inert(self.text), tone(palette, "text")), width, at_words=False)
        text = inert(self.text).strip("\n")
        if self.kind == "markdown":
            from rift.hosts.tui import markdown

            return markdown.lines(text, width, palette)
        if self.kind == "diff":
            text = _shortened(text, _MOST_DIFF) if self.folded else text
            return _diff_lines(text.split("\n"), width, palette)
        if self.kind == "thinking":
            rows = f"▾ thinking\n{text}".split("\n")
            return (each for row in rows for each in _plain(row, muted + Style(italic=True), width))
        if self.kind == "brief":
            brief = Text(text, muted)
            brief.truncate(width, overflow="ellipsis")
            return wrapped(brief, width)
        if self.kind == "user":
            text = _shortened(text, _MOST_PROMPT) if self.folded else text
            return wrapped(Text(f"❯ {text}", tone(palette, "accent") + Style(bold=True)), width)
        return wrapped(Text(text, tone(palette, self.kind)), width)


def pieces(kind: str, text: str) -> list[Block]:
    """A long text as many short blocks, since a pane wraps only the blocks in sight."""
    rows = text.removesuffix("\n").split("\n") if text else []
    groups = ("\n".join(rows[at : at + _PIECE_LINES]) for at in range(0, len(rows), _PIECE_LINES))
    return [
        Block(kind, group[at : at + _PIECE_CHARACTERS], gap=False)
        for group in groups
        for at in range(0, len(group) or 1, _PIECE_CHARACTERS)
    ]


@functools.lru_cache(1024)
def _plain(row: str, style: Style, width: int) -> list[Line]:
    return list(wrapped(Text(row, style), width))
