"""What `sift init` would do for some hosts."""

import shutil
from collections.abc import Iterable

from sift_hooks.hosts import Host
from sift_hooks.setup.parts import Part
from sift_hooks.setup.plan import Plan
from sift_hooks.setup.site import Site


def every_part(host: Host, site: Site) -> list[Part]:
    return [*host.parts(site), *filter(None, [site.block(host)])]


def removal(parts: Iterable[Part]) -> Plan:
    plan = Plan()
    for part in parts:
        part.remove(plan)
    return plan


def finds(parts: Iterable[Part]) -> bool:
    plan = removal(parts)
    return bool(plan.changes or plan.kept)


def install(host: Host, site: Site, plan: Plan, *, replace_rtk: bool, as_text: bool) -> list[str]:
    """Gives what the user must still do."""
    advice = []
    if replace_rtk:
        for part in host.rtk(site):
            part.remove(plan)
    elif finds(host.rtk(site)):
        advice.append("RTK is set up too, and would cut output first. Use --replace-rtk.")
    if not as_text and (parts := host.parts(site)):
        before = dict(plan.changes)
        for part in parts:
            part.install(plan)
        is_new = plan.changes.keys() != before.keys() or replace_rtk
        return advice + (host.advice(site) if is_new or host.obstacles(site) else [])
    if block := site.block(host):
        block.install(plan)
        is_found = shutil.which("sift")
        return advice + ["Put sift on PATH: its instructions call it by name."] * (not is_found)
    return [*advice, "It has no file of instructions for a user. Run this with --project."]
