"""Time rift, opencode and Pi from launch until the task's first request reaches the server.

Each runs without a screen, under a scratch home, against one server on loopback. POSIX only.
"""

import argparse
import json
import os
import queue
import signal
import subprocess
import sysconfig
import tempfile
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from statistics import median

RUNS = 9
ARRIVALS: queue.SimpleQueue[float] = queue.SimpleQueue()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        self.send_response_only(200)
        self.end_headers()
        self.wfile.write(b'{"data": [{"id": "m"}]}')

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if request.get("tools"):  # opencode also asks for a title.
            ARRIVALS.put(time.perf_counter())
        self.connection.recv(1)


def prepare(home: Path, url: str) -> dict[str, str]:
    """Point every agent at the server, and give their environment."""
    opencode = {"npm": "@ai-sdk/openai-compatible", "models": {"m": {}}}
    opencode["options"] = {"baseURL": url, "apiKey": "none"}
    pi = {"baseUrl": url, "api": "openai-completions", "apiKey": "none", "models": [{"id": "m"}]}
    configs = {
        ".config/opencode/opencode.json": {"model": "local/m", "provider": {"local": opencode}},
        ".pi/agent/models.json": {"providers": {"local": pi}},
        ".config/rift/config.json": {"host": url, "model": "m"},
    }
    for name, config in configs.items():
        (home / name).parent.mkdir(parents=True)
        (home / name).write_text(json.dumps(config))
    subprocess.run(["git", "init", "-q", home / "project"], check=True)
    env = {"HOME": str(home), "PATH": os.environ["PATH"], "LANG": "C.UTF-8", "PI_OFFLINE": "1"}
    env |= {"OPENCODE_DISABLE_MODELS_FETCH": "1", "OPENCODE_DISABLE_AUTOUPDATE": "1"}
    return env | {"npm_config_offline": "true"}


def seconds_to_request(argv: list[str], env: dict[str, str]) -> float:
    quiet = subprocess.DEVNULL
    start = time.perf_counter()
    with subprocess.Popen(
        [*argv, "say hello"],
        cwd=f"{env['HOME']}/project",
        env=env,
        stdin=quiet,
        stdout=quiet,
        stderr=quiet,
        start_new_session=True,
    ) as agent:
        try:
            return ARRIVALS.get(timeout=120) - start
        finally:
            os.killpg(agent.pid, signal.SIGKILL)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--opencode", required=True, help="the path of a copy of opencode")
    parser.add_argument("--pi", required=True, help="the path of a copy of Pi")
    options = parser.parse_args()
    agents = {
        "rift": [f"{sysconfig.get_path('scripts')}/rift", "-p"],
        "opencode": [options.opencode, "run"],
        "Pi": [options.pi, "-p", "--provider", "local", "--model", "m"],
    }
    times: dict[str, list[float]] = {name: [] for name in agents}
    with (
        tempfile.TemporaryDirectory() as home,
        ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server,
    ):
        threading.Thread(target=server.serve_forever, daemon=True).start()
        env = prepare(Path(home), f"http://127.0.0.1:{server.server_port}/v1")
        for _ in range(RUNS + 1):
            for name, argv in agents.items():
                times[name].append(seconds_to_request(argv, env))
        server.shutdown()
    medians = {name: median(each[1:]) for name, each in times.items()}  # The first fills caches.
    print("| Agent | Median | Over rift's |\n|---|---|---|")
    for name, seconds in medians.items():
        print(f"| {name} | {seconds * 1000:.0f} ms | {seconds / medians['rift']:.2f} |")
    return int(medians["rift"] >= medians["opencode"])


if __name__ == "__main__":
    raise SystemExit(main())
