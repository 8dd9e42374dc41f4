"""Whether sift works in a host: what is installed, and what becomes of a sample sent through it."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from sift.errors import SiftError
from sift_hooks.hosts import Host
from sift_hooks.hosts.claude import MOD_MARK, PREFIX_KEY
from sift_hooks.setup import planner
from sift_hooks.setup.parts import Part
from sift_hooks.setup.plan import Plan
from sift_hooks.setup.site import PLUGINS, Site

_SAMPLE = "running 40 tests\n" + "".join(f"test sample_{n} ... ok\n" for n in range(40))
_SAMPLE += "\ntest result: ok. 40 passed; 0 failed; 0 ignored; 0 measured; 0 filtered out\n"
_PROOF = "[sift omitted 40 passing tests]"
_SECONDS = 20
_COMPACTORS = re.compile(r"(?i)\b(tokenjuice|headroom|lean-ctx|context-mode|squeez|snip)\b")


@dataclass
class Finding:
    host: Host
    scope: str
    route: str | None = None  # None if sift is not installed.
    faults: list[str] = field(default_factory=list)  # These keep it from working.
    warnings: list[str] = field(default_factory=list)


def examine(host: Host, site: Site) -> Finding:
    found = Finding(host, "project" if site.project else "user")
    try:
        _examine(host, site, found)
    except (SiftError, OSError) as error:
        # Nothing can be said of a file that cannot be read, unless sift's name is in it.
        paths = [part.path for part in host.parts(site) if part.path.is_file()]
        if any(b"sift" in path.read_bytes() for path in paths):
            found.route = found.route or "hook"
        (found.faults if found.route else found.warnings).append(f"broken: {error}")
    return found


def _examine(host: Host, site: Site, found: Finding) -> None:
    parts, block = host.parts(site), site.block(host)
    if planner.finds(parts):
        found.route = "hook" if host.name in ("codex", "copilot", "gemini", "vibe") else "plugin"
    elif block and planner.finds([block]):
        found.route, parts = "instructions", [block]
    else:
        return
    update = Plan()
    for part in parts:
        part.install(update)
    found.warnings += [f"edited: {each.partition(': ')[0]}" for each in update.kept]
    for path, change in update.changes.items():
        is_missing = change.before is None or any(
            part.command(update) and not part.command(Plan()) for part in parts
        )
        stale = f"stale: {path} is {'incomplete' if is_missing else 'not current'}; run `sift init`"
        (found.faults if is_missing else found.warnings).append(stale)
    found.warnings += [f"stacked with {name}" for name in _rivals(host, site, parts)]
    if found.route == "instructions":
        found.faults += ["broken: sift is not on PATH"] * (not shutil.which("sift"))
        return
    found.faults += host.obstacles(site)
    # A project's files may be a stranger's, so only what this sift would write is run.
    if site.project and (update.changes or update.kept):
        found.warnings.append("no sample was sent, since this sift did not write these files")
    else:
        found.faults += [
            f"broken: {part.path} did not compact a sample" for part in parts if _fails(host, part)
        ]


def _rivals(host: Host, site: Site, parts: list[Part]) -> list[str]:
    texts = [
        *(Plan().text(part.path) or "" for part in parts if part.command(Plan())),
        *(
            each.name
            for part in parts
            if part.path.stem == "sift"
            for each in part.path.parent.iterdir()
        ),
    ]
    names = sorted({name.lower() for text in texts for name in _COMPACTORS.findall(text)})
    return ["RTK; run `sift init --replace-rtk`"] * planner.finds(host.rtk(site)) + names


def _fails(host: Host, part: Part) -> bool:
    if line := part.command(Plan()):
        shell = ["powershell", "-NoProfile", "-Command", line] if line.startswith("& ") else line
        return _PROOF not in _run(shell, host.sample(_SAMPLE))
    if part.path.suffix not in (".js", ".py") or not part.path.exists():
        return False
    runtime = (
        sys.executable if part.path.suffix == ".py" else shutil.which("node") or shutil.which("bun")
    )
    if runtime:
        driver = PLUGINS / ("drive.py" if part.path.suffix == ".py" else "drive.mjs")
        call = {"command": "cargo test", "text": _SAMPLE}
        return _PROOF not in _run([runtime, str(driver), str(part.path)], call)
    # With nothing to load the plugin in, try the sift that it names.
    named = re.search(r'SIFT = (".*")', part.path.read_text("utf-8"))
    argv = [json.loads(named[1]) if named else "", "compact", "--protocol=json-v2"]
    return _PROOF not in _run(argv, {"version": 2, "command": "cargo test", "text": _SAMPLE})


def _run(command: str | list[str], given: object) -> str:
    """On default settings, and with a history of its own, so that the sample is never counted."""
    with tempfile.TemporaryDirectory() as scratch:
        env = {
            name: value for name, value in os.environ.items() if name not in (MOD_MARK, PREFIX_KEY)
        }
        env |= {"SIFT_CONFIG_DIR": scratch, "SIFT_STATE_DIR": scratch}
        # The user's hook is examined on its own, so a project's must not defer to it here.
        env |= {"CODEX_HOME": scratch, "COPILOT_HOME": scratch}
        try:
            done = subprocess.run(
                command,
                shell=isinstance(command, str),
                input=f"{json.dumps(given)}\n".encode(),
                env=env,
                cwd=Path.home(),
                capture_output=True,
                timeout=_SECONDS,
            )
        except (OSError, subprocess.TimeoutExpired):
            return ""
    return done.stdout.decode(errors="replace")
