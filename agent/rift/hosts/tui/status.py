"""The bar at the bottom."""

from dataclasses import dataclass

from rich.text import Text

from rift.extensions.common.text import inert
from rift.hosts.tui.blocks import tone
from rift.hosts.tui.themes import Palette


@dataclass(frozen=True)
class Status:
    model: str = "starting"
    used: int = 0
    limit: int = 0
    tasks: int = 0
    saved: int = 0
    approves: bool = True
    state: str = ""

    def drawn(self, palette: Palette, width: int) -> Text:
        share = self.used / self.limit if self.limit else 0
        gauge = f"ctx {share:.0%} {round(self.used / 1024)}k/{round(self.limit / 1024)}k"
        saved = f"{self.saved / 1000:.1f}k" if self.saved >= 1000 else str(self.saved)
        parts = [
            (
                gauge * bool(self.limit),
                "green" if share < 0.6 else "yellow" if share < 0.8 else "red",
            ),
            (f"{self.tasks} task{'s' * (self.tasks > 1)}" * bool(self.tasks), "purple"),
            (f"sift saved {saved}" * bool(self.saved), "muted"),
            ("YOLO" * (not self.approves), "red"),
            (self.state, "yellow"),
        ]
        rest = Text.assemble(
            *(Text(f"  {text}", tone(palette, name)) for text, name in parts if text)
        )
        model = Text(inert(self.model), tone(palette, "accent"))
        model.truncate(max(width - rest.cell_len - 2, 8), overflow="ellipsis")
        return Text.assemble(model, rest, no_wrap=True)
