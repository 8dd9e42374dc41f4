"""The user's own editor, which is lent the terminal."""

import os
import shlex
import subprocess
import tempfile
from pathlib import Path

from textual.app import App, SuspendNotSupported

from rift.errors import RiftError


def edit_file(app: App[None], path: Path) -> None:
    """Blocks until the editor ends. Raises RiftError if it could not start, or failed."""
    fallback = "notepad" if os.name == "nt" else "vi"
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or fallback
    try:
        with app.suspend():
            fault = _run(editor, path)  # An exception in here would leave the screen suspended.
    except SuspendNotSupported:
        fault = "This terminal cannot be lent to an editor."
    if fault:
        raise RiftError(fault)


def _run(editor: str, path: Path) -> str | None:
    """What went wrong, if anything did."""
    try:
        program, *words = shlex.split(editor, posix=os.name != "nt")
        status = subprocess.run([program, *words, path]).returncode
    except (OSError, ValueError) as error:
        return f"The editor {editor} did not start: {error}. Set EDITOR."
    return f"The editor {editor} ended with status {status}." if status else None


def edit_text(app: App[None], text: str) -> str:
    with tempfile.TemporaryDirectory(prefix="rift-") as folder:
        path = Path(folder, "prompt.md")
        path.write_text(text, "utf-8", "replace")
        edit_file(app, path)
        if not path.is_file():
            return text
        return path.read_text("utf-8-sig", "replace").rstrip("\n")
