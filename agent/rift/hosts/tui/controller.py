"""Between the screen and the session: what input starts, and what events change."""

import re
import time
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from rift.cancel import Cancel
from rift.errors import RiftError
from rift.hosts.launch import Launch
from rift.hosts.tui import clipboard, commands, themes
from rift.hosts.tui.feed import Feed, checklist
from rift.hosts.tui.session import Session
from rift.hosts.tui.status import Status
from rift.messages import Image
from rift.runtime import events
from rift.runtime.core import Runtime

if TYPE_CHECKING:
    from rift.hosts.tui.app import Chat

_COMMAND = re.compile(r"/([\w:.-]+)(?:\s+(.*))?", re.DOTALL)
_REINDEX = 5  # Seconds.


class Controller:
    def __init__(self, chat: "Chat", launch: Launch) -> None:
        self.chat, self.session = chat, Session(launch, chat.inbox.append, chat.picker.withdraw)
        self.feed = Feed(chat.transcript, chat.activity)
        self.themes = dict(themes.BUILT_IN)
        self.images: list[Image] = []
        self._used = self._saved = 0
        self._since = 0.0
        self._indexed = float("-inf")

    def open(self, launch: Launch) -> None:
        """On a worker."""
        ended = self.session.runtime.running_job_count if self.session.runtime else 0
        runtime, disk = self.session.open(launch), self.session.loader.disk
        found, faults = themes.from_plugins([disk.project_dir, disk.user_dir])
        self.themes |= found
        name = runtime.settings.get("theme", "dark").lower()
        faults += [f"There is no theme {name}."] * (name not in self.themes)
        faults += [f"Background tasks that ended with that conversation: {ended}."] * bool(ended)
        past = self.session.past_prompts()

        def show() -> None:
            notices = [b for b in self.chat.transcript.blocks if b.kind in ("yellow", "red")]
            self.chat.composer.past = self.chat.composer.past or past
            self.chat.paint(name, self.themes.get(name, self.themes["dark"]))
            self._restore(runtime)
            self.chat.transcript.blocks += notices if launch is self.session.launch else []
            self._saved = 0

        self.session.post(show)
        for fault in faults:
            self.session.host.notify(fault, "warning")
        self.session.aside(lambda: runtime.models.describe(Cancel()))

    def _restore(self, runtime: Runtime) -> None:
        self.feed.restore(runtime.messages)
        self.chat.pin(checklist(runtime.conversation.state.get("plan") or []))
        self._used = runtime.context.used()
        if not runtime.messages:
            self.feed.say("muted", f"rift, in {runtime.cwd}\n/help lists the commands and keys.")

    def heard(self, event: events.Event) -> None:
        match event:
            case events.ContextUsed(used):
                self._used = used
            case events.TokensSaved(total):
                self._saved = total
            case events.PlanChanged(items):
                self.chat.pin(checklist(items))
            case events.ConversationChanged() if self.session.runtime:
                self._restore(self.session.runtime)
            case _:
                self.feed.add(event)

    def commands(self) -> Iterator[tuple[str, str]]:
        theirs = self.session.runtime.commands if self.session.runtime else []
        found = {each.name: each.description for each in theirs} | commands.ABOUT
        return ((f"/{name}", about) for name, about in found.items())

    def complete(self, word: str) -> list[tuple[str, str]]:
        wanted = word[1:].lower()
        if word.startswith("/"):
            found = [each for each in self.commands() if wanted in each[0].lower()]
            return sorted(found, key=lambda each: (not each[0].startswith(word), each[0]))
        if time.monotonic() - self._indexed > _REINDEX:
            self._indexed = time.monotonic()
            self.session.aside(self._index)
        paths = [path for path in self.session.paths if wanted in path.lower()]
        paths.sort(
            key=lambda path: (not path.rpartition("/")[2].lower().startswith(wanted), len(path))
        )
        paths.sort(key=lambda path: path != word[1:])
        return [(f'@"{path}"' if " " in path else f"@{path}", "") for path in paths[:50]]

    def _index(self) -> None:
        self.session.index_paths()
        self.session.post(self.chat.composer.suggest)

    def submit(self, text: str) -> None:
        """What cannot run beside a turn waits for it."""
        session, runtime, typed = self.session, self.session.runtime, _COMMAND.fullmatch(text)
        name, args = (typed[1].lower(), typed[2] or "") if typed else ("", "")
        theirs = (
            next((c for c in runtime.commands if c.name.lower() == name), None) if runtime else None
        )
        if runtime and name in commands.ANYTIME:
            session.aside(partial(getattr(commands.Commands(self, runtime), name), args))
        elif runtime and theirs and theirs.is_aside(args) and (name, args) != ("config", "edit"):
            self.feed.say("user", text)
            session.aside(lambda: runtime.run_command(theirs.name, args, lambda _: None))
        else:
            session.queued.append((text, [] if typed else self.images))
            self.images = self.images if typed else []
        self.chat.transcript.top = None

    def advance(self) -> None:
        """Start what is next, if nothing is running."""
        session, runtime = self.session, self.session.runtime
        if session.work or not runtime:
            return
        self._since = time.monotonic()
        if session.queued:
            self._start(runtime, *session.queued.popleft())
        elif runtime.pending_job_exit_count:
            session.exclusive(runtime.follow_up)
        elif (later := session.host.scheduled) and later[0] <= time.monotonic():
            session.host.scheduled = None
            self._start(runtime, later[1], [])

    def _start(self, runtime: Runtime, text: str, images: list[Image]) -> None:
        session, own = self.session, commands.Commands(self, runtime)
        self.feed.say("user", text + " [image]" * len(images))
        if not (typed := _COMMAND.fullmatch(text)):
            session.exclusive(lambda sink: runtime.prompt(text, sink, images=images))
            return
        name, args = typed[1] if ":" in typed[1] else typed[1].lower(), typed[2] or ""
        if (name, args) == ("config", "edit"):
            try:
                own.edit_config()
            except (RiftError, OSError, ValueError) as error:
                self.feed.say("red", str(error))
            name, args = "reload", ""
        if name in (*commands.ABOUT, *commands.ANYTIME):
            session.exclusive(lambda _: getattr(own, name)(args))
        else:
            session.exclusive(lambda sink: runtime.run_command(name, args, sink))

    def cancel(self) -> None:
        """What was waiting goes back to the input box."""
        waiting, composer = self.session.queued, self.chat.composer
        if waiting:
            composer.put("\n".join(filter(None, [*(text for text, _ in waiting), composer.text])))
            self.images += [image for _, images in waiting for image in images]
            waiting.clear()
        if self.session.host.scheduled and not self.session.work:
            self.submit("/loop stop")
        self.session.cancel()

    def copy(self, text: str) -> None:
        self.chat.copy_to_clipboard(text)  # Through the terminal, which also works over ssh.
        self.session.aside(lambda: clipboard.copy(text))
        self.chat.flash(f"copied {len(text)} characters")

    def paste(self, *, only_image: bool = False) -> None:
        """On a worker."""
        text = "" if only_image else clipboard.text()
        if image := not text and clipboard.image():
            self.session.post(lambda: self.images.append(image))
        elif text := text or ("" if only_image else self.chat.clipboard):
            self.session.post(lambda: self.chat.insert(text))
        else:
            what = "no image of at most 10 MiB" if only_image else "nothing that can be read"
            raise RiftError(f"The clipboard holds {what}. It needs wl-paste, xclip or pngpaste.")

    def status(self) -> Status:
        if not (runtime := self.session.runtime):
            return Status()
        states = [f"{time.monotonic() - self._since:.0f}s, Esc cancels"] * bool(self.session.work)
        states += [f"{len(self.session.queued)} queued"] * bool(self.session.queued)
        states += ["looping"] * bool(self.session.host.scheduled)
        states += [f"{len(self.images)} image"] * bool(self.images)
        window, tasks = runtime.models.window, runtime.running_job_count
        approves = runtime.gate.approves(runtime)
        return Status(
            runtime.model, self._used, window, tasks, self._saved, approves, ", ".join(states)
        )
