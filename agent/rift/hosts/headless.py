"""`rift -p`: the reply on stdout, and progress on stderr."""

import json
import os
import signal
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

import click

from rift.cancel import Cancel
from rift.errors import RiftError
from rift.extensions.common import files, text
from rift.extensions.common.text import inert
from rift.hosts.launch import Launch, Tally
from rift.loader import Loader
from rift.messages import Image
from rift.runtime import changes, events
from rift.runtime.core import Runtime
from rift.runtime.host import Host
from rift.session.stops import why_stopped as why_stopped


def say(line: str, **style: object) -> None:
    click.secho(inert(line), err=True, **style)  # type: ignore[arg-type]


class Progress:
    """Shows what happens, and keeps what the result needs."""

    def __init__(self, runtime: Runtime) -> None:
        self.tally, self.stopped = Tally(runtime), Cancel()
        self.tools: list[object] = []
        self.ends: list[events.TurnEnd] = []
        self.said: list[str] = []
        self.has_failed = False

    def __call__(self, event: events.Event) -> None:
        self.tally(event)
        match event:
            case events.TextDone(content) if content:
                self.said = [content]
            case events.CommandOutput(text=output):
                self.said.append(output)
            case events.BeforeToolCall(tool=name, args=args):
                say(f"→ {text.call(name, args)}", dim=True)
            case events.AfterToolCall(tool=name, result=result) if not result.ok:
                why = result.note if "command" in result.origin else result.text
                say(f"✗ {name}: {text.first_line(why, 200)}", fg="yellow")
            case events.AgentActivity(tag, line):
                say(f"  [{tag}] {line}", dim=True)
            case events.Notify(message, level, kind):
                self.has_failed |= kind == "command_failed"
                say(f"rift: {message}", dim=level == "info")
            case events.TurnEnd():
                self.ends.append(event)
                self.tools += self.tally.tools
                if reason := why_stopped(event):
                    say(f"rift: {reason}", fg="red")

    @property
    def status(self) -> int:
        if self.stopped.is_set():
            return 130
        return int(self.has_failed or any(end.stop_reason != "completed" for end in self.ends[-1:]))


@contextmanager
def _running(runtime: Runtime) -> Iterator[Progress]:
    progress = Progress(runtime)

    def stop(*_: object) -> None:
        progress.stopped.set()
        runtime.cancel()

    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), stop)
    with runtime:
        yield progress


def _attached(paths: Sequence[str]) -> tuple[str, list[Image]]:
    texts, images = "", []
    for path in paths:
        if picture := files.image(path):
            images.append(picture)
        elif (content := changes.read_text(path)) is None:
            raise RiftError(f"{path} does not exist.")
        else:
            texts += f"\n\n[{path}]\n{content}".replace("\r\n", "\n")
    return texts, images


def run(launch: Launch, prompt: str, attach: Sequence[str], as_json: bool, wait: float) -> int:
    more, images = _attached(attach)
    loader = Loader(os.getcwd(), Host())
    runtime = launch.build(loader)
    with _running(runtime) as progress:
        name, _, args = prompt[1:].partition(" ")
        if prompt.startswith("/") and any(each.name == name for each in runtime.commands):
            runtime.run_command(name, args, progress)
        else:
            runtime.prompt(prompt, progress, images=images, attached=more.lstrip())
        deadline = time.monotonic() + wait
        if runtime.running_job_count and not progress.status:
            say(f"rift: Waiting up to {wait:g} s for background tasks; see --wait.", dim=True)
        while runtime.pending_jobs and not progress.status and time.monotonic() < deadline:
            if runtime.await_job_exit(0.1):
                runtime.follow_up(progress)
                deadline = time.monotonic() + wait
    reply, costs = "\n".join(progress.said), [e.cost for e in progress.ends if e.cost is not None]
    if as_json:
        last = progress.ends[-1] if progress.ends else None
        result: dict[str, object] = {
            "model": runtime.model,
            "reply": reply,
            "tools": progress.tools,
        }
        result |= {
            "stats": progress.tally.stats(*progress.ends),
            "session": loader.path(runtime.id),
        }
        result |= {"estimated_cost_usd": sum(costs) if costs else None}
        result |= {"stop_reason": last and last.stop_reason, "error": last and why_stopped(last)}
        click.echo(json.dumps(result))
    elif reply:
        click.echo(inert(reply))
    return progress.status


def command(launch: Launch, name: str, work: Callable[..., None]) -> int:
    """Run a function as a slash command would be, for a subcommand with flags of its own."""
    from rift.runtime.extension import Command

    runtime = replace(launch, trace=None).build(Loader(os.getcwd(), Host(), store=None))
    runtime.registry.commands[name] = Command(name, "", work)
    with _running(runtime) as progress:
        runtime.run_command(name, "", progress)
    click.echo(inert("\n\n".join(progress.said)))
    return progress.status
