"""npm and pnpm installs: progress, funding appeals and update notices go."""

from sift.presenters import Output
from sift.presenters.grammars import report


def present(output: Output) -> list[str]:
    output.decline_for("--json", "--parseable")
    return report.drop(
        report.omit(output.streams, r"^Progress: resolved \d+, .+\d\n", "progress line"),
        r"^\d+ packages? (?:are|is) looking for funding\n",
        r"^  run `npm fund` for details\n",
        r"^npm notice(?: New \w+ version of npm .+| Changelog: .+| To update run: .+)?\n",
        r"^ *╭─+╮\n(?: *│ +│\n)? *│ +Update available! .+\n(?: *│.*│\n)* *╰─+╯\n",
        r"^[+-]{2,}\n",
        r"^\n",
    )
