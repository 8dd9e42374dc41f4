"""The slash commands that concern the screen or the process. All others are the Runtime's."""

import os
import shlex
import shutil
import subprocess
import sys
from dataclasses import replace
from datetime import datetime
from typing import TYPE_CHECKING

from rift.errors import RiftError
from rift.extensions.common import text
from rift.extensions.export import as_markdown
from rift.runtime.core import Runtime

if TYPE_CHECKING:
    from rift.hosts.tui.controller import Controller

ABOUT = {
    "help": "Show the commands and keys",
    "new": "Start a new conversation",
    "sessions": "Resume a saved conversation: [N]",
    "fork": "Go on with a copy of this conversation, in another window",
    "restart": "Start rift again, and resume",
    "copy": "Copy the last reply: [all | log]",
    "paste": "Attach the clipboard's image to the next message",
    "theme": "Choose the colours: [NAME]",
    "exit": "Leave",
}
ANYTIME = ("help", "copy", "paste", "theme", "exit", "quit")
_KEYS = """\
Enter sends. Ctrl+J, Shift+Enter or a final \\ starts a new line. ↑ ↓ recall prompts.
Esc cancels. PgUp and PgDn scroll. Ctrl+O unfolds thinking. Ctrl+B hides the activity pane.
Drag in a pane to copy. Ctrl+V or a right click pastes. Ctrl+T gives the mouse to the terminal."""


class Commands:
    """Each runs on a worker, and posts what must happen on the screen."""

    def __init__(self, controller: "Controller", runtime: Runtime) -> None:
        self._controller, self._runtime = controller, runtime
        self._chat, self._session = controller.chat, controller.session
        self._notify, self._post = self._session.host.notify, self._session.post

    def help(self, _: str) -> None:
        rows = sorted(self._controller.commands())
        listing = "| Command | |\n|-|-|\n"
        listing += "\n".join(f"|`{name}`|{about.replace('|', 'or')}|" for name, about in rows)
        self._post(lambda: self._controller.feed.say("markdown", f"{listing}\n\n{_KEYS}"))

    def exit(self, _: str) -> None:
        self._post(self._chat.exit)

    quit = exit

    def new(self, _: str) -> None:
        launch, runtime = self._session.launch.of(None), self._runtime
        kept = replace(launch.options, model=runtime.model, reasoning=runtime.reasoning or "auto")
        self._controller.open(replace(launch, options=kept))

    def sessions(self, args: str) -> None:
        saved = self._session.loader.list()
        rows = [
            f"{at}. {datetime.fromtimestamp(each['updated']):%b %d %H:%M} {each.get('title')}"
            for at, each in enumerate(saved, 1)
        ]
        if not rows:
            raise RiftError("There is no saved conversation in this directory.")
        if number := args or (self._session.host.ask("Resume", rows) or "").partition(".")[0]:
            if not number.isdecimal() or not 1 <= int(number) <= len(saved):
                raise RiftError(f"Give a number from 1 to {len(saved)}.")
            self._controller.open(self._session.launch.of(saved[int(number) - 1]["id"]))

    def _argv(self, id: str) -> list[str]:
        argv = [sys.executable, "-P", "-m", "rift", *self._session.launch.flags]
        argv += [f"--model={self._runtime.model}", f"--effort={self._runtime.reasoning or 'auto'}"]
        argv += [f"--host={self._runtime.models.host}"] * bool(self._runtime.models.chosen_host)
        if (approves := self._runtime.gate.wanted) is not None:
            argv.append("--approve" if approves else "--yolo")
        return argv + [f"--resume={id}"] * bool(self._runtime.messages)

    def restart(self, _: str) -> None:
        self._chat.next_argv = self._argv(self._runtime.id)
        self.exit("")

    def fork(self, _: str) -> None:
        argv, cwd = self._argv(name := self._session.loader.fork(self._runtime)), self._runtime.cwd
        script = [
            "-e",
            "on run a",
            "-e",
            'tell app "Terminal" to do script (item 1 of a)',
            "-e",
            "end",
        ]
        windows = {
            "TMUX": ["tmux", "new-window", "-c", cwd, *argv],
            "WT_SESSION": ["wt", "-d", cwd, *argv],
            "TERM_PROGRAM": ["osascript", *script, f"cd {shlex.quote(cwd)} && {shlex.join(argv)}"],
            "DISPLAY": ["x-terminal-emulator", "-e", *argv],
        }
        usable = (
            each for key, each in windows.items() if os.environ.get(key) and shutil.which(each[0])
        )
        if window := next(usable, None):
            quiet = subprocess.DEVNULL
            subprocess.Popen(
                window, stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True
            )
        self._notify(f"{'Opened' if window else 'Saved'} a copy: rift --resume {name}")

    def copy(self, args: str) -> None:
        messages = self._runtime.messages
        replies = [each.content for each in messages if each.role == "assistant" and each.content]
        texts = {"": "".join(replies[-1:]), "all": as_markdown(messages) * bool(messages)}
        texts["log"] = "\n".join(block.text for block in self._chat.activity.blocks)
        if not (found := texts.get(args.lower())):
            raise RiftError("There is nothing to copy. Use /copy, /copy all or /copy log.")
        self._post(lambda: self._controller.copy(text.inert(found)))

    def paste(self, _: str) -> None:
        self._controller.paste(only_image=True)

    def theme(self, args: str) -> None:
        names = list(self._controller.themes)
        if name := args.lower() or self._session.host.ask("Theme", names):
            if name not in names:
                raise RiftError(f"The themes are: {', '.join(names)}.")
            self._post(lambda: self._chat.paint(name, self._controller.themes[name]))
            self._session.loader.disk.update("user", ["theme"], lambda _: name)

    def edit_config(self) -> None:
        """On the screen's thread, which gives the terminal to the editor."""
        editor = os.environ.get("VISUAL") or os.environ.get("EDITOR")
        argv = shlex.split(
            editor or ("notepad" if os.name == "nt" else "vi"), posix=os.name != "nt"
        )
        if not shutil.which(argv[0]):
            raise RiftError(f"There is no {argv[0]}. Set EDITOR.")
        with self._chat.suspend():
            subprocess.run([*argv, self._session.loader.disk.configs["project"]])
