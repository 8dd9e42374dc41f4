"""The installed `rift`, in a real terminal."""

import os
import signal
import socket
import subprocess
import tempfile
import time
from pathlib import Path

import pytest

from rift.hosts.tui.picker import GUARD
from tests.agent.conftest import RIFT, is_gone, pid_in, put
from tests.agent.model import Say, call
from tests.support import needs, until

pytestmark = needs("tmux")


class Terminal:
    def __init__(self, folder):
        self._tmux = ["tmux", "-u", "-S", f"{folder}/s", "-f", "/dev/null"]
        self("new-session", "-d", "-x", "80", "-y", "24", "sh")

    def __call__(self, *words):
        return subprocess.run([*self._tmux, *words], capture_output=True, text=True).stdout

    def type(self, text):
        self("send-keys", "-l", text)
        self("send-keys", "Enter")

    def shows(self, text):
        try:
            until(lambda: text in self("capture-pane", "-p"))
        except AssertionError:
            pytest.fail(self("capture-pane", "-p"))

    def modes(self):
        return self("display", "-p", "#{alternate_on} #{mouse_any_flag} #{cursor_flag}").strip()

    def start(self, flags=""):
        self.type(
            f"clear; sh -c 'echo $$ > ../rift; exec {RIFT} {flags}';"
            " echo status=$? $(stty -a | grep -o ' -*icanon')"
        )

    def approve(self):
        self.shows("allow once")
        time.sleep(GUARD * 1.5)
        self("send-keys", "Enter")


@pytest.fixture
def terminal():
    with tempfile.TemporaryDirectory() as folder:
        yield (opened := Terminal(folder))
        opened("kill-server")


def test_prompt_approve_undo_cancel_and_resume(terminal, model):
    put("a", "old\n")
    put(
        "../editor", '#!/bin/sh\necho \'{"permissions": {"deny": ["Bash(edited)"]}}\' > "$1"\n'
    ).chmod(0o755)
    model.script(
        call("write", path="a", content="new\n"), "Written.", Say("Thinking aloud", ending="hang")
    )
    terminal.type("export EDITOR=../editor")
    terminal.start()
    terminal.shows("ctx ")
    terminal.type("change it")
    terminal.approve()
    terminal.shows("Written.")
    assert Path("a").read_text() == "new\n"
    terminal.type("/undo")
    terminal.shows("Reverted a")
    terminal.type("more")
    terminal.shows("Thinking aloud")
    terminal("send-keys", "Escape")
    terminal.shows("Cancelled.")
    terminal("send-keys", "C-t")
    until(lambda: terminal.modes() == "1 0 0")
    terminal.type("/exit")
    terminal.shows("status=0 icanon")
    assert (Path("a").read_text(), terminal.modes()) == ("old\n", "0 0 1")
    terminal.start("-c")
    terminal.shows("Thinking aloud")
    terminal.type("/config edit")
    terminal.shows("Reloaded")
    terminal.type("/restart")
    until(
        lambda: (
            "--resume" in Path(f"/proc/{pid_in('../rift')}/cmdline").read_text()
            if os.path.exists("/proc")
            else 1
        )
    )
    terminal.shows("Written.")
    terminal.type("/permissions")
    terminal.shows("Bash(edited)")
    terminal.type("/fork")
    until(lambda: terminal("list-windows").count("\n") == 2)
    terminal.shows("Written.")


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
def test_a_signal_restores_the_terminal_saves_and_leaves_no_child(terminal, model, number):
    model.script(call("bash", command="echo $$ > pid; sleep 600"))
    terminal.start("--yolo")
    terminal.shows("YOLO")
    terminal.type("go")
    until(lambda: pid_in("pid"))
    os.kill(int(pid_in("../rift")), number)
    terminal.shows("status=0 icanon")
    [saved] = Path.home().rglob("sessions/*.jsonl")
    assert (terminal.modes(), is_gone(pid_in("pid")), "cancelled" in saved.read_text()) == (
        "0 0 1",
        True,
        True,
    )


def test_with_no_server_it_says_how_to_get_one(terminal):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        terminal.type("unset RIFT_MODEL")
        terminal.start(f"--host 127.0.0.1:{closed.getsockname()[1]}")
        terminal.shows("status=2 icanon")
    terminal.shows("ollama pull")
