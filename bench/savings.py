"""Score the tokens saved on recorded runs, by family, and draw the README's chart. POSIX only."""

import json
import re
import shlex
import shutil
import subprocess
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import mean

import cases
from cases import SIFT, Case

from sift import tokens

RTK = shutil.which("rtk")
Score = tuple[float, int]  # The share of tokens saved, and the facts lost.


def replay(case: Case, wrapper: list[str]) -> Score:
    with tempfile.TemporaryDirectory() as scratch:
        env = case.stage(Path(scratch))
        done = subprocess.run(
            wrapper, cwd=scratch, env=env, stdin=subprocess.DEVNULL, capture_output=True
        )
    shown = (done.stdout + done.stderr).decode(errors="replace")
    flat = " ".join(re.sub(r"\x1b\[[\d;]*[mK]", "", shown).split())
    facts = json.loads((case.folder / "case.json").read_text())["facts"]
    lost = sum(any(" ".join(part.split()) not in flat for part in fact) for fact in facts)
    return 1 - tokens.count(shown) / max(tokens.count(case.output().decode()), 1), lost


def with_rtk(case: Case) -> Score | None:
    """None if RTK would run another command than the recorded one, which a replay cannot answer."""
    assert RTK
    with tempfile.TemporaryDirectory() as scratch:
        env = case.stage(Path(scratch))
        line = shlex.join(case.argv)
        asked = subprocess.run([RTK, "rewrite", line], env=env, capture_output=True, text=True)
        if not asked.stdout.strip():
            return 0.0, 0  # Its hook leaves this command alone.
        wrapper = [RTK, *shlex.split(asked.stdout)[1:]]
        subprocess.run(wrapper, cwd=scratch, env=env, stdin=subprocess.DEVNULL, capture_output=True)
        calls = Path(scratch, "calls")
        if not calls.exists() or calls.read_text() != " ".join(case.argv[1:]) + "\n":
            return None
    return replay(case, wrapper)


def chart(savings: dict[str, float]) -> str:
    rows = [
        f'<text x="78" y="{28 + 24 * at}" text-anchor="end">{family}</text>'
        f'<rect x="86" y="{15 + 24 * at}" width="{400 * share:.0f}" height="17" '
        'fill="#2f9e6e"/>'
        f'<text x="{92 + 400 * share:.0f}" y="{28 + 24 * at}">{share:.0%}</text>'
        for at, (family, share) in enumerate(sorted(savings.items(), key=lambda item: -item[1]))
    ]
    size = f'width="520" height="{24 + 24 * len(rows)}"'
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" {size} style="font:13px sans-serif">',
            "<title>Mean share of tokens saved, by family of command</title>",
            f'<rect {size} rx="6" fill="#fff"/>',
            *rows,
            "</svg>\n",
        ]
    )


def main() -> int:
    parser = cases.parser(__doc__)
    parser.add_argument("--chart", type=Path, help="write an SVG chart here")
    options = parser.parse_args()
    ours: dict[str, list[Score]] = defaultdict(list)
    both: list[tuple[Score, Score]] = []
    for case in cases.load(options.corpus):
        score = replay(case, [SIFT, "run", "--capture", "--", *case.argv])
        ours[case.family].append(score)
        if RTK and (theirs := with_rtk(case)):
            both.append((score, theirs))
    everything = [score for scores in ours.values() for score in scores]
    print("| Family | Cases | Mean saving | Facts lost |\n|---|---|---|---|")
    for family, scores in [*sorted(ours.items()), ("all", everything)]:
        saved, lost = zip(*scores, strict=True)
        print(f"| {family} | {len(scores)} | {mean(saved):.1%} | {sum(lost)} |")
    for name, side in zip(("sift", "RTK"), zip(*both, strict=True), strict=False):
        saved, lost = zip(*side, strict=True)
        print(
            f"{name}, on the {len(both)} that RTK can replay: {mean(saved):.1%}, {sum(lost)} lost"
        )
    if options.chart:
        means = {family: mean(saved for saved, _ in scores) for family, scores in ours.items()}
        options.chart.write_text(chart(means))
    return int(any(lost or saved < 0 for saved, lost in everything))


if __name__ == "__main__":
    raise SystemExit(main())
