"""What the user allowed: the mode, the checkouts, and the paths inside them."""

import json
import os
from pathlib import Path
from typing import Any, cast

from sift import state
from sift.state import config as settings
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
        target = Path(os.path.realpath(settings.path()))  # A link into someone's dotfiles stays.
        data = target.read_bytes() if target.exists() else b""
        blank = not data.removeprefix(b"\xef\xbb\xbf").strip()
        document = {"version": settings.VERSION} if blank else json.loads(data)
        _merge(document, {_SECTION: section})
        _replace(target, json.dumps(document, indent=2) + "\n")
        config.semantic_selection = section
    return config


def _merge(document: dict[str, Any], changes: dict[str, Any]) -> None:
    for name, value in changes.items():
        key = next((key for key in document if key.lower() == name), name)
        if isinstance(value, dict):
            _merge(document.setdefault(key, {}), value)
        else:
            document[key] = value


def _replace(target: Path, text: str) -> None:
    partial = Path(f"{target}.{os.getpid()}.partial")
    fd = state.open_private(str(partial), os.O_WRONLY | os.O_TRUNC)
    try:
        with open(fd, "wb") as file:
            file.write(text.encode())
        if target.exists():
            partial.chmod(target.stat().st_mode)
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)
