"""The bar at the bottom."""

from dataclasses import dataclass

from rich.text import Text

from rift.extensions.common.text import inert
from rift.hosts.tui.blocks import tone
from rift.hosts.tui.themes import Palette


def _gauge_colour(share: float) -> str:
    if share < 0.6:
        return "green"
    return "yellow" if share < 0.8 else "red"


@dataclass(frozen=True)
class Status:
    model: str = "starting"
    used: int = 0
    limit: int = 0
    tasks: int = 0
    saved: int = 0
    approves: bool = True
    read_only: bool = False
    state: str = ""

    def drawn(self, palette: Palette, width: int) -> Text:
        rest = Text.assemble(*((f"  {text}", tone(palette, name)) for text, name in self._parts()))
        model = Text(inert(self.model), tone(palette, "accent"))
        model.truncate(max(width - rest.cell_len - 2, 8), overflow="ellipsis")
        return Text.assemble(model, rest, no_wrap=True)

    def _parts(self) -> list[tuple[str, str]]:
        """Each text after the model's name, with its colour."""
        parts = []
        if self.limit:
            share = self.used / self.limit
            gauge = f"ctx {share:.0%} {round(self.used / 1024)}k/{round(self.limit / 1024)}k"
            parts.append((gauge, _gauge_colour(share)))
        if self.tasks:
            parts.append(("1 task" if self.tasks == 1 else f"{self.tasks} tasks", "purple"))
        if self.saved:
            saved = f"{self.saved / 1000:.1f}k" if self.saved >= 1000 else str(self.saved)
            parts.append((f"sift saved {saved}", "muted"))
        if self.read_only:
            parts.append(("PLAN", "purple"))
        elif not self.approves:
            parts.append(("YOLO", "red"))
        if self.state:
            parts.append((self.state, "yellow"))
        return parts
