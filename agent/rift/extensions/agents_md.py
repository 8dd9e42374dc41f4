"""The project's guides for agents, in the system prompt."""

from pathlib import Path

from rift.errors import ToolError
from rift.extensions.common import files
from rift.runtime import estimate
from rift.runtime.extension import Registrar

NAMES = ("RIFT.md", "AGENTS.md", "CLAUDE.md")


def setup(rig: Registrar) -> None:
    """They are read once, so that the prompt stays the same and its cache stays warm."""
    runtime, guides = rig.runtime, dict[str, str]()
    root, here = files.project_root(runtime.cwd), Path(runtime.cwd)
    folders = [each for each in (*reversed(here.parents), here) if each.is_relative_to(root)]
    for folder in [runtime.disk.user_dir, *folders] if runtime.disk else folders:
        for path in filter(None, (files.named(folder, name) for name in NAMES)):
            try:
                guides.setdefault(files.guide(path, runtime), path.name)  # Often they are copies.
            except (ToolError, OSError) as error:
                files.skip(runtime, path, error)
    whole = "\n\n".join(f"From {name}:\n{text}" for text, name in guides.items() if text)
    rig.prompt("agents_md", lambda runtime: estimate.clip(whole, runtime.models.window // 5))
