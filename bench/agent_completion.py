"""Time `@` completion, key by key, in a git repository of 100,000 files."""

import random
import subprocess
import tempfile
import time
from pathlib import Path
from statistics import median

import rift

FILES = 100_000
WORDS = "core api util model view test parser client server store index auth render cache".split()  # noqa: SIM905
TYPED = ["parser_cache", "src/api/", "clntrndr", "mdl/vw/tst12", "readme", "sretupmoczz"]


def fill(folder: Path) -> None:
    rng = random.Random(1)
    for number in range(FILES // 20):
        parent = folder.joinpath("src", *rng.choices(WORDS, k=rng.randint(1, 4)))
        parent.mkdir(parents=True, exist_ok=True)
        for _ in range(20):
            stem = "_".join(rng.sample(WORDS, 2))
            (parent / f"{stem}{number}{rng.randrange(1000)}.py").touch()
    subprocess.run(["git", "init", "-q"], cwd=folder, check=True)
    subprocess.run(["git", "add", "."], cwd=folder, check=True)


def main() -> None:
    with tempfile.TemporaryDirectory() as home:
        fill(project := Path(home, "project"))
        options = rift.Options("m", settings={"host": "127.0.0.1:9"})  # It is never called.
        with rift.Session(options, project, home=home) as session:
            session.open()
            start = time.perf_counter()
            assert session.complete("@")
            listing = time.perf_counter() - start
            keys = []
            for word in TYPED:
                for end in range(1, len(word) + 1):
                    start = time.perf_counter()
                    session.complete(f"@{word[:end]}")
                    keys.append(time.perf_counter() - start)
    print(f"Listing, on a thread: {listing * 1000:.0f} ms")
    print(f"A key: median {median(keys) * 1000:.1f} ms, slowest {max(keys) * 1000:.1f} ms")


if __name__ == "__main__":
    main()
