"""Measure rift's first screen, keys under load and cancel, in a real terminal. POSIX only."""

import json
import os
import select
import shlex
import subprocess
import sys
import sysconfig
import tempfile
import termios
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from pathlib import Path
from statistics import median, quantiles

import rift

RIFT = str(Path(sysconfig.get_path("scripts"), "rift"))
MINIMAL = """
from textual.app import App
from textual.widgets import Static
class Minimal(App):
    def compose(self): yield Static("Ask anything")
Minimal().run()
"""
REPLY = "The **total** is `sum(items)`, less any discount.\n\n- one\n- two\n\n"
REPLY += "```python\nx = f(1)\n```\n\n"
RATE = 200  # Deltas a second.
MESSAGES = 2000
FLOOD = """
import itertools, time
start = time.monotonic()
for tick in itertools.count():  # 10,000 lines a second.
    lines = (f"compiling unit {tick * 100 + n} of many" for n in range(100))
    print(*lines, sep="\\n", flush=True)
    time.sleep(max(start + tick / 100 - time.monotonic(), 0))
"""


def _deltas() -> Iterator[str]:
    """An endless reply. Its parts are numbered, since rift hangs up on one that repeats."""
    for number in count():
        part = f"{number}: {REPLY}"
        yield from (part[at : at + 4] for at in range(0, len(part), 4))


class _Model(BaseHTTPRequestHandler):
    """As Ollama. The model `silent` never answers, `flood` runs a command, and `m` streams."""

    def do_GET(self) -> None:
        self.send_response_only(200)
        self.end_headers()
        self.wfile.write(b'{"models": []}')

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path == "/api/show":
            self.do_GET()
        elif request["model"] == "silent":
            self.connection.recv(1)
        elif request["model"] == "flood":
            command = {"command": f"{shlex.quote(sys.executable)} flood.py"}
            message = {"tool_calls": [{"function": {"name": "bash", "arguments": command}}]}
            self.send_response_only(200)
            self.end_headers()
            self.wfile.write(b"%b\n" % json.dumps({"message": message, "done": True}).encode())
        else:
            self.send_response_only(200)
            self.end_headers()
            start = time.monotonic()
            with suppress(OSError):
                for sent, delta in enumerate(_deltas()):
                    self.wfile.write(b"%b\n" % json.dumps({"message": {"content": delta}}).encode())
                    time.sleep(max(start + sent / RATE - time.monotonic(), 0))


class Terminal:
    def __init__(self, fd: int) -> None:
        self.fd = fd
        self.started = time.perf_counter()

    def until(self, text: str, seconds: float = 60) -> bool:
        seen = b""
        deadline = time.perf_counter() + seconds
        while select.select([self.fd], [], [], max(deadline - time.perf_counter(), 0))[0]:
            if text.encode() in (seen := seen[-16:] + os.read(self.fd, 1 << 16)):
                return True
            if time.perf_counter() > deadline:
                break
        return False

    def key_seconds(self) -> list[float]:
        """Each key is a letter that has not been on the screen before."""
        found = []
        for at in range(80):
            start = time.perf_counter()
            os.write(self.fd, (key := chr(0x410 + at)).encode())
            assert self.until(key)
            found.append(time.perf_counter() - start)
            self.until("\0", 0.06 + at % 7 / 100)
        return found


@contextmanager
def opened(argv: list[str], env: dict[str, str]) -> Iterator[Terminal]:
    ours, theirs = os.openpty()
    termios.tcsetwinsize(theirs, (40, 120))
    terminal = Terminal(ours)
    child = subprocess.Popen(
        argv, stdin=theirs, stdout=theirs, stderr=theirs, env=env, cwd=env["HOME"]
    )
    try:
        yield terminal
    finally:
        child.kill()
        child.wait()
        os.close(ours)
        os.close(theirs)


def first_screen(argv: list[str], env: dict[str, str]) -> float:
    with opened(argv, env) as terminal:
        assert terminal.until("anything")
        return time.perf_counter() - terminal.started


def keys(env: dict[str, str], model: str | None = None) -> list[float]:
    """Time keys in an empty chat, or in a long one while `model` is at work."""
    rows: list[object] = [{"type": "header", "schema_version": 1, "id": "long", "model": "m"}]
    pair = [{"role": "user", "content": "And then?"}, {"role": "assistant", "content": REPLY}]
    rows += [{"type": "message", "message": each} for each in pair * (MESSAGES // 2)]
    Path(env["HOME"], "long.jsonl").write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    Path(env["HOME"], "flood.py").write_text(FLOOD)
    flags = ["--resume=long.jsonl", "--num-ctx=1000000", "--yolo", f"-m{model}"] if model else []
    with opened([RIFT, *flags], env) as terminal:
        assert terminal.until("ctx ")
        if model:
            os.write(terminal.fd, b"go\r")
            assert terminal.until("3s, Esc")
        terminal.until("\0", 1)
        found = terminal.key_seconds()
        if model:  # It is still at work.
            assert terminal.until("compiling" if model == "flood" else "discount", 2)
        return found


def cancel_seconds(url: str) -> float:
    with rift.Runtime("silent", settings={"host": url}) as runtime:
        (turn := threading.Thread(target=runtime.ask, args=["go"])).start()
        time.sleep(0.5)
        assert runtime.busy
        start = time.perf_counter()
        runtime.cancel()
        turn.join()
        return time.perf_counter() - start


def main() -> int:
    with (
        tempfile.TemporaryDirectory() as home,
        ThreadingHTTPServer(("127.0.0.1", 0), _Model) as server,
    ):
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        env = {
            "HOME": home,
            "TERM": "xterm-256color",
            "LANG": "C.UTF-8",
            "PATH": os.environ["PATH"],
        }
        env |= {"RIFT_HOST": url, "RIFT_MODEL": "m"}
        both = ([sys.executable, "-c", MINIMAL], [RIFT])
        starts = [[first_screen(argv, env) for argv in both] for _ in range(12)][1:]
        minimal, ours = map(median, zip(*starts, strict=True))
        empty = keys(env)
        loaded = keys(env, "m")
        flooded = keys(env, "flood")
        cancel = max(cancel_seconds(url) for _ in range(10))
        server.shutdown()
    rows = [
        ("First screen, over a minimal Textual app's", ours, minimal, 1.5),
        ("A key under load, over an empty chat: median", median(loaded), median(empty), 2),
        ("The same, 90th percentile", quantiles(loaded, n=10)[8], quantiles(empty, n=10)[8], 2),
        ("A key while a command floods: median", median(flooded), median(empty), 2),
        ("The same, 90th percentile", quantiles(flooded, n=10)[8], quantiles(empty, n=10)[8], 2),
        ("Cancel with a silent server, slowest of 10, over 200 ms", cancel, 0.2, 1),
    ]
    print("| Work | Time | Against | Ratio | At most |\n" + "|---" * 5 + "|")
    for name, seconds, base, most in rows:
        times = f"{seconds * 1000:.1f} ms | {base * 1000:.1f} ms"
        print(f"| {name} | {times} | {seconds / base:.2f} | {most} |")
    return int(any(seconds / base > most for _, seconds, base, most in rows))


if __name__ == "__main__":
    sys.exit(main())
