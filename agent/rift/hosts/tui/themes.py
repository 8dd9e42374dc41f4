"""The colours. A plugin adds a theme as `themes/NAME.json`, with any of a Palette's keys."""

import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from textual.theme import Theme


class Palette(NamedTuple):
    background: str
    text: str
    muted: str
    border: str
    accent: str
    green: str
    red: str
    yellow: str
    purple: str


_TABLE = """
dark             16181d d8dee9 8891a1 3a404c 6cb6ff 7fd18b f47c7c e8c170 c9a0f5
light            fbfbfa 24292f 656d76 c4c9d0 0860ca 1a7f37 c62330 8a5d00 7a45cc
dracula          282a36 f8f8f2 8a94c4 44475a bd93f9 50fa7b ff5555 f1fa8c ff79c6
nord             2e3440 d8dee9 8f9bb3 4c566a 88c0d0 a3be8c d08088 ebcb8b b48ead
gruvbox          282828 ebdbb2 a89984 504945 83a598 b8bb26 fb4934 fabd2f d3869b
solarized-dark   002b36 93a1a1 748a91 1c4a56 268bd2 859900 dc322f b58900 6c71c4
solarized-light  fdf6e3 465a61 6d8088 d6cfb8 1f76b4 667800 dc322f 8f6c00 6c71c4
tokyo-night      1a1b26 c0caf5 7f88b4 3b4261 7aa2f7 9ece6a f7768e e0af68 bb9af7
catppuccin       1e1e2e cdd6f4 9399b2 45475a 89b4fa a6e3a1 f38ba8 f9e2af cba6f7
rose-pine        191724 e0def4 908caa 403d52 ebbcba 9ccfd8 eb6f92 f6c177 c4a7e7
matrix           030a03 7dfc8a 3f9c4c 14481c 00ff41 b6ffbf ff5f56 d7ff5f 5fffd7
synthwave        241b2f f4eeff 9a8fc0 4d3b6b ff7edb 72f1b8 fe4450 fede5d 36f9f6
"""
BUILT_IN = {
    name: Palette(*(f"#{colour}" for colour in colours))
    for name, *colours in map(str.split, _TABLE.strip().splitlines())
}
BUILT_IN["mono"] = Palette(*["default"] * 9)  # The terminal's own.


def textual_theme(name: str, palette: Palette) -> Theme:
    native = palette.background == "default"
    css = Palette(*(f"ansi_{each}" if native else each for each in palette))
    variables = {"line": css.border, "input-cursor-text-style": "reverse"}
    variables |= {"input-cursor-background": css.background, "input-cursor-foreground": css.text}
    variables |= {"ansi-background": css.background, "ansi-foreground": css.text}
    return Theme(
        f"rift-{name}",
        primary=css.accent,
        secondary=css.purple,
        accent=css.accent,
        warning=css.yellow,
        foreground=css.text,
        background=css.background,
        surface=css.background,
        dark=native or int(palette.background[3:5], 16) < 128,
        variables=variables,
        ansi=native,
    )


def from_plugins(folders: Iterable[Path]) -> tuple[dict[str, Palette], list[str]]:
    """The themes, and what was wrong with those that were skipped."""
    found = {}
    faults = []
    for path in (
        path for folder in folders for path in sorted(folder.glob("plugins/*/themes/*.json"))
    ):
        try:
            given = {key.lower(): value for key, value in json.loads(path.read_bytes()).items()}
            colours = {key: given[key] for key in Palette._fields if key in given}
            if not colours or not all(re.fullmatch("#[0-9a-fA-F]{6}", c) for c in colours.values()):
                raise ValueError(f"give #rrggbb for any of {', '.join(Palette._fields)}")
            found[path.stem.lower()] = BUILT_IN["dark"]._replace(**colours)
        except (OSError, ValueError, AttributeError, TypeError, RecursionError) as error:
            faults.append(f"Skipped {path}: {error}")
    return found, faults
