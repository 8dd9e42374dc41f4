"""What the user allowed: the mode, the checkouts, and the paths inside them."""

import os
from pathlib import Path
from typing import cast

from sift import state
from sift.state import config as settings
from sift.state import config_edit
from sift.state.config import Config

_SECTION = "semantic_selection"


def projects(config: Config) -> list[str]:
    return cast(list[str], config.semantic_selection["allowed_projects"])


def allowed_checkout(directory: str, config: Config) -> Path | None:
    """The checkout that holds `directory`, if it is on the list."""
    root = state.project_of(directory)
    # Entries are not resolved: a link put in a checkout's place must not inherit its consent.
    return Path(root) if root and Path(root) in map(Path, projects(config)) else None


def is_inside(path: str, directory: str, checkout: Path) -> bool:
    if not path or path.startswith(("~", "@", "file:")):  # A host may expand these to anywhere.
        return False
    joined = os.path.join(directory, path)
    try:
        # A host may drop `link/..` before the system follows the link, so try both readings.
        targets = [Path(each).resolve(strict=True) for each in (joined, os.path.abspath(joined))]
    except (OSError, ValueError, RuntimeError):
        return False
    return all(target.is_relative_to(checkout) for target in targets)


def store(mode: str, checkout: str | None) -> Config:
    """Set the mode and allow a checkout, keeping all else in config.json. Gives the new config."""
    config = settings.load()  # A file that does not parse is never written over.
    allowed = list(dict.fromkeys([*projects(config), *filter(None, [checkout])]))
    section: dict[str, object] = {"mode": mode, "allowed_projects": allowed}
    if section != config.semantic_selection:
        config_edit.put({f"{_SECTION}.{key}": value for key, value in section.items()})
        config.semantic_selection = section
    return config
