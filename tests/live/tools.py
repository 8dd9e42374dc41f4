"""A read and an edit as steps of the scripted model, in each host's own tools."""

import json


def read(host, name, first=None, count=None):
    path = str(host.project / name)
    span = {"offset": first, "limit": count} if first else {}
    match host.recipe.agent:
        case "claude":
            return ("Read", {"file_path": path, **span})
        case "pi":
            return ("read", {"path": path, **span})
        case "opencode":
            return ("read", {"filePath": path, **span})
    return f"sed -n '{first},{first + count - 1}p' {name}" if first else f"cat {name}"


def edit(host, name, old, new):
    """Replace the whole line `old`."""
    path = str(host.project / name)
    match host.recipe.agent:
        case "claude":
            return ("Edit", {"file_path": path, "old_string": old, "new_string": new})
        case "pi":
            return ("edit", {"path": path, "edits": [{"oldText": old, "newText": new}]})
        case "opencode":
            return ("edit", {"filePath": path, "oldString": old, "newString": new})
    patch = f"*** Begin Patch\n*** Update File: {name}\n@@\n-{old}\n+{new}\n*** End Patch"
    return ("exec", f"text(await tools.apply_patch({json.dumps(patch)}))")


def allow_all(host):
    """Let the model read, edit and run anything without asking."""
    if host.recipe.agent == "claude":
        host.recipe.line += " --allowedTools Bash,Read,Edit,Agent"
    host.recipe.line = host.recipe.line.replace("bash,grep", "bash,grep,read,edit")
