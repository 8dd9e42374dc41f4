"""The installed `rift --serve`, over pipes."""

import json
import os
import queue
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from tests.agent.conftest import RIFT, SCRIPTS, put
from tests.agent.model import Refuse, Say, call
from tests.support import PATIENCE, ROOT


class Client:
    def __init__(self, *flags):
        self.child = subprocess.Popen(
            [RIFT, "--serve", *flags], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        self.lines, self.seen = queue.Queue(), []
        threading.Thread(
            target=lambda: list(map(self.lines.put, self.child.stdout)), daemon=True
        ).start()

    def write(self, line):
        self.child.stdin.write(line + b"\n")
        self.child.stdin.flush()

    def send(self, cmd, **fields):
        self.write(json.dumps({"cmd": cmd, **fields}).encode())
        return self

    def until(self, name):
        while True:
            self.seen.append(event := json.loads(self.lines.get(timeout=PATIENCE).decode("ascii")))
            if event["event"] == name:
                return event

    @property
    def names(self):
        return [each["event"] for each in self.seen]

    def close(self):
        self.child.stdin.close()
        return self.child.wait(PATIENCE)


@pytest.fixture
def serve():
    clients = []
    yield lambda *flags: clients.append(Client(*flags)) or clients[-1]
    for each in clients:
        each.child.kill()
        each.child.wait()


def test_a_turn_an_undo_and_a_resume(serve, model):
    put("a", "old\n")
    put("~/.config/rift/extensions/noisy.py", "print('not JSON')")
    calls = [
        ("plan", {"items": ["x"]}),
        ("edit", {"path": "a", "old_string": "old", "new_string": "new"}),
    ]
    model.script(Say("", calls, "hm"), "é\u2028")
    client = serve().send("prompt", text="first line\nmore")
    ready, ask = client.until("ready"), client.until("ask")
    assert (ready["protocol_version"], ready["num_ctx"], ready["approve"]) == (1, 32768, True)
    assert (ask["choices"][:2], ask["detail"][1:3]) == (
        ["allow", "always allow edit this session"],
        ["-old", "+new"],
    )
    assert "turn is running" in client.send("prompt", text="no").until("warning")["text"]
    diff = client.send("answer", id=ask["id"], text="allow").until("edit_diff")
    assert (diff["diff"], diff["added"], client.until("done")["stats"]["iterations"]) == (
        ["@@ line 1 @@", "-old", "+new"],
        1,
        2,
    )
    assert "Reverted a" in client.send("undo").until("info")["text"]
    assert (client.names[:4], Path("a").read_text()) == (
        ["ready", "context", "iteration", "thinking"],
        "old\n",
    )
    assert {"plan", "tool_start", "tool_result", "content"} <= {*client.names}
    [saved] = client.send("list_sessions").until("sessions")["items"]
    assert (saved["path"], saved["title"], saved["turns"], client.close()) == (
        ready["session"],
        "first line",
        1,
        0,
    )
    again = serve("--resume", saved["path"])
    assert [each["text"] for each in again.until("history")["messages"]] == [
        "first line\nmore",
        "é\u2028",
    ]
    assert again.names == ["ready", "context", "history"]


def test_edit_review(serve, model):
    put("a", "1\r\n2\r\n3\r\n")
    client = serve().send("hello", edit_review=True)
    model.script(*[call("edit", path="a", old_string="2", new_string=new) for new in "xyz"])
    review = client.send("prompt", text="go").until("edit_review")
    assert review["segments"] == [
        {"same": True, "lines": ["1\r"]},
        {"same": False, "old": ["2\r"], "new": ["x\r"]},
        {"same": True, "lines": ["3\r", ""]},
    ]
    review = client.send("edit_decision", id=review["id"]).until("edit_review")
    review = client.send(
        "edit_decision", id=review["id"], apply=True, content="2" + "!" * 99_999
    ).until("edit_review")
    client.send("cancel").until("done")
    assert (client.seen[-3:-1].count({"event": "edit_review_closed", "id": 3}), review["id"]) == (
        1,
        3,
    )
    client.send("edit_decision", id=3, apply=True).send("hello").until("capabilities")
    assert Path("a").read_text() == "2" + "!" * 99_999


def test_bad_lines_are_warnings_and_a_failed_turn_still_ends(serve, model):
    client = serve()
    for line in (
        b"{",
        b"\xff",
        b"[]",
        b'{"cmd": []}',
        b'{"cmd": "prompt"}',
        b'{"cmd": "set_approval"}',
        b"[" * 99_999,
    ):
        client.write(b"\n" + line)
        assert client.until("warning")["text"].startswith("Ignored")
    assert "no such command" in client.send("prompt", text="/skill:absent").until("warning")["text"]
    client.send("answer", id=[]).send("prompt", text=" ").send("list_models").until("models")
    model.script(Refuse(400, "no"))
    assert client.send("prompt", text="go").until("done")["stop_reason"] == "error"
    assert (client.seen[-2]["text"][:6], client.names.count("done")) == ("error:", 1)


def test_models_approval_tasks_and_sub_agents(serve, model):
    client = serve()
    assert client.send("list_models").until("models")["models"] == ["m", "other"]
    model.window = 8192
    assert client.send("set_model", model="other").until("model_changed")["num_ctx"] == 8192
    assert client.send("set_approval", approve=False).until("approval_changed")["approve"] is False
    waiting = "until [ -e go ]; do sleep 0.05; done; echo late"
    model.script(
        call("agent", tasks=["A"]),
        call("ls"),
        "report",
        call("bash", command=waiting, run_in_background=True),
    )
    client.send("prompt", text="go").until("done")
    put("go", "")
    assert (client.until("task_finished")["preview"], bool(client.until("done"))) == (
        "late\n",
        True,
    )
    assert {"subagent_started", "subagent", "subagent_finished", "task_started"} <= {*client.names}


def test_trust_is_asked_after_ready_and_eof_denies_saves_and_exits(serve, model):
    put(
        ".rift/plugins/p/plugin.json",
        {"tools": [{"name": "mine", "command": "touch $RIFT_CWD/ran"}]},
    )
    client = serve()
    ask = client.until("ask")
    assert (client.names, ask["choices"]) == (["ready", "context", "ask"], ["trust", "skip"])
    model.script(call("mine"))
    client.send("answer", id=ask["id"], text="trust").send("prompt", text="go")
    assert (client.until("ask")["question"], client.close(), os.path.exists("ran")) == (
        "Allow mine?",
        0,
        False,
    )
    assert '"role": "tool"' in Path(client.seen[0]["session"]).read_text()


def test_the_reference_client(model):
    model.script(call("bash", command="touch ran"), "Made it.")
    env = os.environ | {"PATH": f"{SCRIPTS}:{os.environ['PATH']}"}
    argv = [sys.executable, ROOT / "examples/serve_client.py", "go"]
    shown = subprocess.check_output(argv, input=b"allow once\n", env=env, timeout=PATIENCE)
    assert (shown.endswith(b"Made it.\n"), os.path.exists("ran")) == (True, True)
