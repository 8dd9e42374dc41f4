"""Packaged instructions. The model is told a skill's name and description, and loads the rest."""

from collections.abc import Iterator
from functools import partial

from rift.errors import RiftError, ToolError
from rift.extensions.common import files, text
from rift.runtime import estimate
from rift.runtime.commands import CommandContext
from rift.runtime.core import Runtime
from rift.runtime.events import SkillActivated
from rift.runtime.extension import Command, Registrar, Skill
from rift.runtime.tools import Tool, ToolContext, schema

_NEW = """Write a skill that does this: {}

Choose a short kebab-case NAME, and create {}/NAME/SKILL.md. It starts with front matter between \
two `---` lines, holding `name` and a one-line `description` that says when to use it. The steps \
follow. Then tell me to run /reload."""


def setup(rig: Registrar) -> None:
    found = list(_on_disk(rig.runtime))
    rig.skills(lambda _: found)
    rig.prompt("skills", _section)
    description, parameters = "Load a skill's instructions.", schema(name=str)
    rig.tool(Tool("skill", description, skill, parameters, "internal", offered=_has_skills))
    rig.command("skills", "List the skills: [new [--global] DESCRIPTION]", _skills, anytime=("",))
    rig.commands(_commands)


def _on_disk(runtime: Runtime) -> Iterator[Skill]:
    for folder in files.rift_folders(runtime, "skills"):
        for entry in files.entries(folder):
            path = files.named(entry, "SKILL.md") or entry
            try:
                if path.suffix.lower() == ".md":
                    fields, body = files.described(path, entry.name.removesuffix(".md"), runtime)
                    home = str(entry) if entry != path else None
                    yield Skill(fields["name"], fields["description"], body, home)
            except (ToolError, OSError) as error:
                files.skip(runtime, path, error)


def _has_skills(runtime: Runtime) -> bool:
    return any(each.listed for each in runtime.skills.values())


def _section(runtime: Runtime) -> str:
    lines = [
        f"- {each.name}: {each.description}" for each in runtime.skills.values() if each.listed
    ]
    listing = "\n".join(["Skills. Load one with the skill tool when it fits the task:", *lines])
    return estimate.clip(listing, runtime.models.window // 10) if lines else ""


def _activated(runtime: Runtime, found: Skill) -> str:
    runtime.conversation.activate(found.name)
    runtime.emit(SkillActivated(found.name))
    return found.body + f"\n\n[This skill's files are in {found.folder}]" * bool(found.folder)


def skill(context: ToolContext, name: str) -> str:
    if not (found := context.runtime.skills.get(name)):
        raise ToolError(f"There is no skill {name}, only: {', '.join(context.runtime.skills)}.")
    return _activated(context.runtime, found)


def _commands(runtime: Runtime) -> Iterator[Command]:
    for each in runtime.skills.values():
        yield Command(f"skill:{each.name}", each.description, partial(_run, each))


def _run(found: Skill, ctx: CommandContext) -> None:
    body = _activated(ctx.runtime, found)
    if "{args}" in body:
        ctx.prompt(body.replace("{args}", ctx.args))
    else:
        ctx.prompt(body + f"\n\nTask: {ctx.args}" * bool(ctx.args))


def _skills(ctx: CommandContext) -> None:
    verb, _, rest = ctx.args.partition(" ")
    scope, wanted = text.scoped(rest)
    if not verb:
        rows = [(f"/skill:{each.name}", each.description) for each in ctx.runtime.skills.values()]
        ctx.say(text.table(rows) or "No skills. `/skills new DESCRIPTION` makes one.")
    elif (
        verb.lower() == "new" and wanted and (folders := files.rift_folders(ctx.runtime, "skills"))
    ):
        ctx.prompt(_NEW.format(wanted, folders[scope == "user"]))
    else:
        raise RiftError("use /skills new [--global] DESCRIPTION")
