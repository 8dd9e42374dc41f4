"""Tables aligned with spaces: ps, df, docker, kubectl, gh and pip list."""

import re

from sift.codecs.segments import split_after
from sift.presenters import Declined, Output
from sift.presenters.grammars import aligned

_HEADING = re.compile(r" *[A-Z%][\w%/()#. -]+\n")
_RULE = re.compile(r"-+(?: +-+)+ *\n")


def present(output: Output) -> list[str]:
    output.decline_for("--format", "--json", "--jq", "--template")
    first, *others = output.streams
    head, *lines = split_after(first, "\n") or [""]
    if not lines or not (_HEADING.fullmatch(head) or _RULE.fullmatch(lines[0])):
        raise Declined
    if output.argv[0] in ("ps", "df"):
        heads = head.replace("Mounted on", "Mounted_on").split()
        rows = [_words(line, heads) or line for line in lines]
    else:
        ruled = _RULE.fullmatch(lines[0]) and lines.pop(0)
        starts = [cell.start() for cell in re.finditer(r"\S+(?: \S+)*", head)]
        if ruled:  # One space may be all that separates two columns.
            starts = [cell.start() for cell in re.finditer("-+", ruled)]
        if len(starts) < 2:
            raise Declined
        heads = aligned.cut_at(head, starts, 1 if ruled else 2) or [head.strip()]
        rows = [aligned.cut_at(line, starts, 1 if ruled else 2) or line for line in lines]
    if any(not isinstance(row, str) and len(row) != len(heads) for row in rows):
        raise Declined
    return [aligned.render(heads, rows), *others]


def _words(line: str, heads: list[str]) -> list[str] | None:
    """Numbers are aligned to the right, so cells are told apart by white space alone."""
    cells = line.strip().split(None, len(heads) - 1)
    numbers = [at for at, head in enumerate(heads) if head in ("PID", "PPID", "Used", "RSS")]
    if len(cells) < len(heads) or not numbers or not line.endswith("\n") or "\\_ " in line:
        return None
    return cells if all(cells[at][0].isdigit() for at in numbers) else None
