"""git branch: padding goes, and a commit's subject is given once."""

import re

from sift.presenters import Output

_ROW = re.compile(r"^([*+ ]) (\S+) +([0-9a-f]{7,}) ((?:\[[^\]]+\] )?)(.*)$", re.MULTILINE)


def present(output: Output) -> list[str]:
    output.decline_for("--format")
    seen: set[tuple[str, str]] = set()

    def row(match: re.Match[str]) -> str:
        mark, name, commit, upstream, subject = match.groups()
        is_new = (commit, subject) not in seen
        seen.add((commit, subject))
        return f"{mark} {name} {commit} {upstream}{subject * is_new}".strip()

    return [_ROW.sub(row, output.streams[0]), *output.streams[1:]]
