"""Measure what each of Claude Code's routes adds to a call, beside RTK's hook and wrapper.

Run it as `speed.py` is run. RTK's hook answers before the command, and its wrapper then runs it.
"""

import json
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from shlex import join, split
from statistics import median, quantiles

import cases
from cases import SIFT, Case
from speed import PYTHON, RTK, timed

LIMIT = 4


def hook_seconds(argv: list[str], payload: object, scratch: Path) -> tuple[float, bytes]:
    data = json.dumps(payload).encode()
    env = cases.environment(scratch)
    start = time.perf_counter()
    done = subprocess.run(argv, input=data, env=env, cwd=scratch, capture_output=True, check=True)
    return time.perf_counter() - start, done.stdout


def call(case: Case, event: str) -> dict[str, object]:
    return {
        "hook_event_name": event,
        "tool_name": "Bash",
        "tool_input": {"command": join(case.argv)},
    }


def per_call(case: Case, rounds: int) -> list[float]:
    """In units of B: `sift hook claude`, then RTK's hook plus what its wrapper adds."""
    after = call(case, "PostToolUse") | {"tool_response": {"stdout": case.output().decode()}}
    hooks = [(PYTHON, after), ([SIFT, "hook", "claude"], after)]
    hooks += [([RTK, "hook", "claude"], call(case, "PreToolUse"))] if RTK else []
    with tempfile.TemporaryDirectory() as folder:
        case.stage(scratch := Path(folder))
        runs = [[hook_seconds(*hook, scratch) for hook in hooks] for _ in range(rounds + 1)][1:]
        unit, *costs = (median(seconds for seconds, _ in each) for each in zip(*runs, strict=True))
        if RTK and (reply := runs[0][-1][1]):
            line = json.loads(reply)["hookSpecificOutput"]["updatedInput"]["command"]
            native, wrapped = timed([case.argv, split(line)], scratch, rounds)
            costs[-1] += wrapped - native
    return [cost / unit for cost in costs]


def resident(corpus: list[Case], scratch: Path) -> list[float]:
    """Seconds for each case through the mod's worker, sent once, so that no cache answers."""
    argv = [SIFT, "hook", "claude-worker"]
    seconds = []
    with subprocess.Popen(argv, env=cases.environment(scratch), stdout=subprocess.PIPE) as worker:
        assert worker.stdout
        path = worker.stdout.readline().strip()
        for case in corpus:
            status = f"Exit code {case.exit}\n" if case.exit else ""
            text = status + case.output().decode()
            block = {"content": text, "is_error": bool(case.exit)}
            body = json.dumps(call(case, "session.append") | {"block": block}).encode()
            start = time.perf_counter()
            with socket.socket(socket.AF_UNIX) as client:
                client.connect(path)
                client.sendall(
                    b"POST / HTTP/1.1\r\nContent-Length: %d\r\n\r\n%b" % (len(body), body)
                )
                assert client.makefile("rb").read().endswith(b"}")
            seconds.append(time.perf_counter() - start)
        worker.terminate()
    return seconds


def main() -> int:
    parser = cases.parser(__doc__)
    parser.add_argument("--rounds", type=int, default=5, help="runs of each case")
    options = parser.parse_args()
    corpus = cases.load(options.corpus)
    ours, *peer = zip(*(per_call(case, options.rounds) for case in corpus), strict=True)
    with tempfile.TemporaryDirectory() as folder:
        [unit] = timed([PYTHON], Path(folder), 20)
        worker = tuple(seconds / unit for seconds in resident(corpus, Path(folder)))
    print(f"B = {unit * 1000:.1f} ms, {len(corpus)} cases\n")
    print("| Route | Median | 90th percentile |\n|---|---|---|")
    names = ["The mod's resident worker", "`sift hook claude`", "RTK's hook plus its wrapper"]
    for name, costs in zip(names, [worker, ours, *peer], strict=False):
        print(f"| {name} | {median(costs):.2f} B | {quantiles(costs, n=10)[8]:.2f} B |")
    return int(median(ours) > LIMIT)


if __name__ == "__main__":
    sys.exit(main())
