"""Measure `sift discover --history` on 20 MB and 200 MB of made-up conversations. POSIX only."""

import argparse
import base64
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import cases
from speed import write_log

MOST_MEGABYTES = 200
MOST_GROWTH = 1.2  # Time for each byte of the large history, over that of the small one.
WHEN = "2026-03-01T12:00:00.000Z"


def outputs(scratch: Path, rng: random.Random) -> Iterator[tuple[str, str]]:
    """Commands and what they print. The ids and base64 never repeat, so caches keep growing."""
    log = Path(write_log(scratch / "log", 1_000_000)).read_text().splitlines(keepends=True)
    sources = [path.read_text() for path in sorted(cases.ROOT.glob("sift/**/*.py"))]
    while True:
        at = rng.randrange(len(log))
        count = rng.randint(5, 120)
        rows = "".join(f"test parser::case_{rng.getrandbits(32):x} ... ok\n" for _ in range(count))
        totals = f"{count} passed; 0 failed; 0 ignored; 0 measured; 0 filtered out"
        yield "cargo test", f"running {count} tests\n{rows}\ntest result: ok. {totals}\n"
        yield "docker logs web", "".join(log[at : at + count])
        yield "cat app.py", rng.choice(sources)
        records = [{"id": rng.getrandbits(40), "state": "open"} for _ in range(count // 3)]
        yield "gh api issues", json.dumps(records, indent=2)
        yield "git push", "Everything up-to-date\n"
        if rng.random() < 0.02:  # One long word, which makes the counter load tiktoken.
            yield "openssl rand", base64.b64encode(rng.randbytes(20_000)).decode() + "a" * 6000


def claude(name: str, command: str, text: str) -> list[object]:
    call = {"type": "tool_use", "id": name, "name": "Bash", "input": {"command": command}}
    answer = {"type": "tool_result", "tool_use_id": name, "content": text}
    return [
        {"type": "assistant", "timestamp": WHEN, "message": {"content": [call]}},
        {"type": "user", "message": {"content": [answer]}, "toolUseResult": {"stdout": text}},
    ]


def codex(name: str, command: str, text: str) -> list[object]:
    item = {"type": "CommandExecution", "id": name, "command": ["bash", "-lc", command]}
    read = f"Chunk ID: 1\nProcess exited with code 0\nOutput:\n{text}"
    payloads = [
        {"type": "function_call", "call_id": name, "name": "exec_command"},
        {"type": "item_completed", "item": {**item, "aggregated_output": text, "exit_code": 0}},
        {"type": "function_call_output", "call_id": name, "output": read},
    ]
    kinds = zip(("response_item", "event_msg", "response_item"), payloads, strict=True)
    return [{"type": kind, "timestamp": WHEN, "payload": payload} for kind, payload in kinds]


def measure(megabytes: int) -> tuple[float, float]:
    """Seconds, and the most megabytes resident in any one process."""
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        written = 0
        source = outputs(scratch, random.Random(0))
        for host in (claude, codex):  # One huge file each, which is the hard case for memory.
            with open(scratch / f"{host.__name__}.jsonl", "w") as file:
                while file.tell() < megabytes * 500_000:
                    written += 1
                    rows = host(f"call_{written}", *next(source))
                    file.writelines(f"{json.dumps(row)}\n" for row in rows)
        argv = [cases.SIFT, "discover", "--history", folder, "--suggest", "--json"]
        start = time.perf_counter()
        child = subprocess.Popen(argv, env=cases.environment(scratch), stdout=subprocess.PIPE)
        assert child.stdout
        totals = json.load(child.stdout)["totals"]
        usage = os.wait4(child.pid, 0)[2]
        seconds = time.perf_counter() - start
    assert totals["results"] == written
    assert totals["saved_tokens"] > 0
    unit = 1 if sys.platform == "darwin" else 1024
    return seconds, usage.ru_maxrss * unit / 1e6


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=200, help="size of the large history")
    large = parser.parse_args().megabytes
    found = {size: measure(size) for size in (large // 10, large)}
    print("| History | Time | Peak memory |\n|---|---|---|")
    for size, (seconds, memory) in found.items():
        print(f"| {size} MB | {seconds:.1f} s | {memory:.0f} MB |")
    small, big = (seconds / size for size, (seconds, _) in found.items())
    print(f"\nTime per byte grew {big / small:.2f} times (at most {MOST_GROWTH}).")
    return int(big / small > MOST_GROWTH or found[large][1] > MOST_MEGABYTES)


if __name__ == "__main__":
    sys.exit(main())
