"""Measure the time and memory of a resident worker that remembers conversations. POSIX only."""

import json
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

import cases
import psutil
from cases import SIFT
from speed import PYTHON, timed

Request = dict[str, object]
HELD = 200  # About as many results as fill a context window.


def conversation(length: int) -> Iterator[Request]:
    """Reads of 20 to 200 lines of this project's files. Half of them follow an edit."""
    rng = random.Random(0)
    paths = sorted(cases.ROOT.glob("sift/**/*.py"))
    files = {path.name: path.read_text().splitlines() for path in paths if path.stat().st_size}
    for number in range(length):
        name = rng.choice(sorted(files))
        lines = files[name]
        if rng.random() < 0.5:
            lines.insert(rng.randrange(len(lines)), f"    # edit {number}")
        shown = enumerate(lines[: rng.randint(20, 200)], 1)
        text = "".join(f"{at}\t{line}\n" for at, line in shown)
        yield {"id": number, "text": text, "kind": "file", "path": name}


def with_holds(requests: Iterator[Request]) -> Iterator[Request]:
    for number, request in enumerate(requests):
        yield request | {"id": number, "holds": list(range(max(number - HELD, 0), number))}


def play(requests: Iterator[Request], scratch: Path) -> tuple[list[float], float]:
    """The seconds of each reply, and the worker's megabytes at the end."""
    argv = [SIFT, "compact", "--protocol=json-v2"]
    env = cases.environment(scratch)
    seconds = []
    with subprocess.Popen(argv, env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
        assert child.stdin
        assert child.stdout
        warm_up: Request = {"text": "start"}
        for request in [warm_up, *requests]:
            fields = {"version": 2, "source": "bench", "conversation": "c", **request}
            line = json.dumps(fields).encode() + b"\n"
            start = time.perf_counter()
            child.stdin.write(line)
            child.stdin.flush()
            reply = child.stdout.readline()
            seconds.append(time.perf_counter() - start)
            assert "error" not in json.loads(reply), reply
        megabytes = psutil.Process(child.pid).memory_info().rss / 1e6
    return seconds[1:], megabytes


def main() -> int:
    corpus = cases.load(cases.parser(__doc__).parse_args().corpus)
    commands: Iterator[Request] = (
        {"text": case.output().decode(), "argv": case.argv, "exit_code": case.exit}
        for case in corpus
    )
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        [unit] = timed([PYTHON], scratch, 40)
        of_commands, _ = play(with_holds(commands), scratch)
        of_reads, _ = play(with_holds(conversation(1000)), scratch)
        short, _ = play(conversation(1000), scratch)
        long, megabytes = play(conversation(10_000), scratch)
    rows = [
        ("A case, median", 0.35, "B", median(of_commands) / unit),
        ("A read, median", 0.35, "B", median(of_reads) / unit),
        ("10,000 results", 12, "× 1,000", sum(long) / sum(short)),
        ("The worker after 10,000 results", 80, "MB", megabytes),
    ]
    print(f"B = {unit * 1000:.1f} ms\n\n| With memory | At most | sift |\n|---|---|---|")
    for work, limit, name, found in rows:
        print(f"| {work} | {limit} {name} | {found:.2f}{' (over)' if found > limit else ''} |")
    return int(any(found > limit for _, limit, _, found in rows))


if __name__ == "__main__":
    sys.exit(main())
