"""Measure sift's time and memory, as ratios within one run. POSIX only.

Run it with the Python of an environment where sift is installed, not in editable mode.
"""

import gzip
import json
import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from statistics import median, quantiles

import cases
import psutil
from cases import SIFT, Case

RTK = shutil.which("rtk")
LOAD_TIKTOKEN = """
import base64, sys, tiktoken
from tiktoken_ext import openai_public
lines = open(sys.argv[1], "rb").read().splitlines()
ranks = {base64.b64decode(token): int(rank) for token, rank in map(bytes.split, lines)}
openai_public.load_tiktoken_bpe = lambda *_, **__: ranks
tiktoken.Encoding(**openai_public.o200k_base()).encode_ordinary(open(sys.argv[2]).read())
"""
Request = dict[str, object]
PYTHON = [sys.executable, "-c", "pass"]


def timed(commands: list[list[str]], scratch: Path, rounds: int) -> list[float]:
    """The median seconds of each command. They take turns, so that drift hits them alike."""
    samples: list[list[float]] = [[] for _ in commands]
    env = cases.environment(scratch)
    for _ in range(rounds + 1):
        for argv, found in zip(commands, samples, strict=True):
            start = time.perf_counter()
            subprocess.run(
                argv, cwd=scratch, env=env, stdin=subprocess.DEVNULL, capture_output=True
            )
            found.append(time.perf_counter() - start)
    return [median(found[1:]) for found in samples]


def added(argv: list[str], scratch: Path, rounds: int) -> list[float]:
    """B in seconds, then what sift and RTK add to `argv` in units of B."""
    wrapped = [[SIFT, "run", "--", *argv], *([[RTK, "proxy", *argv]] if RTK else [])]
    unit, native, *others = timed([PYTHON, argv, *wrapped], scratch, rounds)
    return [unit, *((seconds - native) / unit for seconds in others)]


def added_to_case(case: Case, rounds: int) -> list[float]:
    with tempfile.TemporaryDirectory() as scratch:
        case.stage(Path(scratch))
        return added(case.argv, Path(scratch), rounds)


def requests_for(corpus: list[Case]) -> Iterator[Request]:
    """Each case once, so that no answer comes from a warm cache."""
    for case in corpus:
        yield {"text": case.output().decode(), "argv": case.argv, "exit_code": case.exit}


def play(requests: Iterable[Request], scratch: Path, **common: str) -> tuple[list[float], float]:
    """The seconds of each reply, and the worker's megabytes at the end."""
    argv = [SIFT, "compact", "--protocol=json-v2"]
    env = cases.environment(scratch)
    seconds = []
    with subprocess.Popen(argv, env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
        assert child.stdin
        assert child.stdout
        warm_up: Request = {"text": "start"}
        for request in [warm_up, *requests]:
            fields = {"version": 2, "source": "bench", **common, **request}
            line = json.dumps(fields).encode() + b"\n"
            start = time.perf_counter()
            child.stdin.write(line)
            child.stdin.flush()
            reply = child.stdout.readline()
            seconds.append(time.perf_counter() - start)
            assert "error" not in json.loads(reply), reply
        megabytes = psutil.Process(child.pid).memory_info().rss / 1e6
    return seconds[1:], megabytes


def write_log(path: Path, size: int) -> str:
    """A service's log, with timestamps, addresses and random ids."""
    rng = random.Random(size)
    clock = 0
    lines = []
    while size > 0:
        clock += rng.randint(1, 900)
        stamp = time.strftime("%Y-%m-%d %H:%M:%S", time.gmtime(1_780_000_000 + clock // 1000))
        event = rng.choice(
            [
                f"INFO http GET /api/orders/{rng.randrange(10**6)} 200 {rng.randrange(400)}ms",
                f"INFO auth session {rng.getrandbits(48):012x} from 10.0.{rng.randrange(256)}.7",
                f"DEBUG cache miss key=user:{rng.randrange(10**5)}",
                f"WARN pool slow checkout, {rng.randrange(30)} waiting",
            ]
        )
        lines.append(f"{stamp}.{clock % 1000:03} {event}\n")
        size -= len(lines[-1])
    path.write_text("".join(lines))
    return str(path)


def large_logs(scratch: Path) -> list[float]:
    """Seconds for T, and for `sift compact` of 0.8 MB and of 8 MB."""
    vocabulary = scratch / "vocabulary"
    packed = cases.ROOT / "sift/tokens/o200k_base.tiktoken.gz"
    vocabulary.write_bytes(gzip.decompress(packed.read_bytes()))
    sample, *logs = (write_log(scratch / f"{n}.log", n * 100_000) for n in (10, 8, 80))
    unit = [sys.executable, "-c", LOAD_TIKTOKEN, str(vocabulary), sample]
    subprocess.run(unit, check=True)
    return timed([unit, *([SIFT, "compact", log] for log in logs)], scratch, rounds=3)


def streaming_megabytes(wrapper: list[str], scratch: Path) -> float:
    """The most memory that the wrapper holds while 1 GiB passes through it."""
    argv = [*wrapper, "sh", "-c", f"yes 'a line of output' | head -c {1 << 30}"]
    env = cases.environment(scratch)
    most = 0
    size = 0
    with subprocess.Popen(argv, env=env, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as child:
        assert child.stdout
        process = psutil.Process(child.pid)
        while data := child.stdout.read(1 << 20):
            size += len(data)
            most = max(most, process.memory_info().rss)
    assert size == 1 << 30
    return most / 1e6


def main() -> int:
    parser = cases.parser(__doc__)
    parser.add_argument("--rounds", type=int, default=5, help="runs of each case")
    options = parser.parse_args()
    corpus = cases.load(options.corpus)
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        unit, *echo = added(["echo", "hi"], scratch, options.rounds * 20)
        _, *tools = zip(*(added_to_case(case, options.rounds) for case in corpus), strict=True)
        [nearby] = timed([PYTHON], scratch, 20)
        worker = median(play(requests_for(corpus), scratch)[0]) / nearby
        load, small, large = large_logs(scratch)
        memory = [streaming_megabytes([SIFT, "run", "--"], scratch)]
        memory += [streaming_megabytes([RTK, "proxy"], scratch)] if RTK else []
    rows = [
        ("Added to `echo hi`", "B", 2, echo),
        ("Added to a case, median", "B", 3.5, [median(tool) for tool in tools]),
        ("Added to a case, 90th percentile", "B", 8, [quantiles(t, n=10)[8] for t in tools]),
        ("A case through a resident `json-v2` child, median", "B", 0.5, [worker]),
        ("`compact` of a 0.8 MB log", "T", 2.5, [small / load]),
        ("`compact` of an 8 MB log", "× the 0.8 MB", 12, [large / small]),
        ("Resident memory, streaming 1 GiB", "MB", 60, memory),
    ]
    print(f"B = {unit * 1000:.1f} ms, T = {load * 1000:.0f} ms, {len(corpus)} cases\n")
    print("| Work | At most | sift | RTK |\n|---|---|---|---|")
    for work, name, limit, (ours, *peer) in rows:
        theirs = f"{peer[0]:.2f}" if peer else ""
        mark = " (over)" if ours > limit else ""
        print(f"| {work} | {limit} {name} | {ours:.2f}{mark} | {theirs} |")
    return int(any(found[0] > limit for _, _, limit, found in rows))


if __name__ == "__main__":
    sys.exit(main())
