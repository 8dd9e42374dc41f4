"""biome: findings by file, without rules or pointers; each piece of advice is given once."""

import re

from sift.presenters import Output
from sift.presenters.grammars import excerpts, report
from sift.presenters.grammars.diagnostics import Diagnostic, render

_FINDING = re.compile(
    r"^(\S+):(\d+:\d+) (\S+)(?:  (FIXABLE))? *\n  ([i!×]) (.+)\n((?: .*\n)*)", re.MULTILINE
)


def present(output: Output) -> list[str]:
    output.decline_for("--reporter")
    streams = report.drop(output.streams, r" ━+$", r"^ *\n")
    # A fix numbers its lines before and after. Its unchanged ones become ordinary context.
    streams = report.replace(streams, r"^ +(\d+) +\d+ │(?:  |$)", r"  \1 |")
    streams = report.replace(streams, r"^ +(\d+) +│ ([-+]) ", r"  \1 \2 ")
    streams = report.replace(streams, r"^( +>? *\d* )│", r"\1|")
    return excerpts.unpadded(list(map(_grouped, excerpts.without_pointers(streams))))


def _grouped(text: str) -> str:
    items: list[Diagnostic | str] = []
    advised: set[tuple[str, str]] = set()
    done = 0
    for match in _FINDING.finditer(text):
        path, position, rule, fixable, level, message, details = match.groups("")
        items += filter(None, [text[done : match.start()]])
        found = Diagnostic(
            path, position, f"{rule} {fixable + ' ' * bool(fixable)}{level} {message}"
        )
        for line in details.split("\n")[:-1]:
            if not line.startswith("  i ") or (rule, line) not in advised:
                found.details.append(f"{line}\n")
            advised.add((rule, line))
        items.append(found)
        done = match.end()
    return render([*items, text[done:]])
