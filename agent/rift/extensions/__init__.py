"""Every bundled tool and slash command. None has a way in that another extension lacks."""

from importlib import import_module
from typing import TYPE_CHECKING

from rift.errors import ConfigurationError

if TYPE_CHECKING:
    from rift.runtime.extension import Extension

# In load order, which is also the order of the tools, the prompt's sections and the hooks.
NAMES = (
    *("read", "write", "edit", "bash", "search", "outline", "plan", "ask_user", "sift"),
    *("prompts", "mentions", "agents_md", "memory", "file_list", "guide", "hooks", "lsp"),
    *("skills", "plugins", "agents", "web", "mcp", "swarm"),
    *("switches", "dials", "usage", "approvals", "history", "export", "workflows", "update"),
    *("shell_habits", "plan_mode", "context_parts"),
)


def bundled(*names: str) -> list["Extension"]:
    """Those named, or all."""
    from rift.runtime.extension import Extension

    if unknown := set(names) - set(NAMES):
        raise ConfigurationError(f"{min(unknown)} is not bundled. These are: {', '.join(NAMES)}.")
    return [Extension(name, import_module(f"{__name__}.{name}").setup) for name in names or NAMES]
