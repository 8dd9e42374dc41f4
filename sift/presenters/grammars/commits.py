"""git's log entries, in each built-in layout: a header becomes one line, over its message."""

import re
from collections.abc import Callable
from itertools import pairwise

from sift.codecs.segments import split_after

HASH_DIGITS = 10

_ENTRY = re.compile(
    r"""^commit\ (?P<hash>[0-9a-f]{7,64})(?P<refs>[ \t].+)?\n
    (?P<notes>(?:(?:Reflog|Reflog\ message|Merge):\ .+\n)*+)
    Author:\ +(?P<author>.*)\ <.*>\n
    (?:(?:Author)?Date:\ +(?P<date>.+)\n)?
    (?:Commit:\ +(?P<committer>.*)\ <.*>\n(?:CommitDate:\ +(?P<committed>.+)\n)?)?
    (?:\n(?P<message>(?:\ {4}.*\n)++)\n?)?""",
    re.MULTILINE | re.VERBOSE,
)
_LONG_HASH = re.compile(rf"(?m)^([*|\\/ ]*[0-9a-f]{{{HASH_DIGITS}}})[0-9a-f]{{30,54}}(?= )")
_GRAPH_ENTRY = re.compile(r"([|\\/ ]*\*[-.|\\/ ]*)commit [0-9a-f]{7,}")
_DRAWING = "|\\/_ \n"


def shorten(text: str) -> str:
    return _ENTRY.sub(_entry, text) if "\nAuthor: " in text else text


def shorten_hashes(text: str) -> str:
    """Cut the tail off each hash. For `--pretty=oneline`, where a whole hash leads each line."""
    return _LONG_HASH.sub(r"\1", text)


def shorten_graph(text: str, change: Callable[[str], str]) -> str:
    """Apply `change` to each entry of `--graph`, as it would be without the drawing."""
    lines = split_after(text, "\n")
    starts = [at for at, line in enumerate(lines) if _GRAPH_ENTRY.match(line)]
    bounds = [0, *starts, len(lines)]
    return "".join(_in_graph(lines[start:end], change) for start, end in pairwise(bounds))


def _entry(entry: re.Match[str]) -> str:
    fields = entry.groupdict("")
    notes = "".join(f" ({note})" for note in fields["notes"].split("\n") if note)
    who = ", ".join(filter(None, (fields["author"], fields["date"])))
    subject, *body = [line[4:] for line in split_after(fields["message"], "\n")] or ["\n"]
    if body[:1] == ["\n"]:
        del body[0]
    indented = "".join(line if line == "\n" else f" {line}" for line in body)
    name = fields["hash"][:HASH_DIGITS] + fields["refs"]
    return f"{name}{notes} {who}{_committer(fields)}: {subject}{indented}"


def _committer(fields: dict[str, str]) -> str:
    if not fields["committer"]:
        return ""
    name = "the author" if fields["committer"] == fields["author"] else fields["committer"]
    if not fields["committed"]:
        return f", committed by {name}"
    if fields["committed"] == fields["date"]:
        return f", committed then by {name}"
    return f", committed by {name}, {fields['committed']}"


def _in_graph(lines: list[str], change: Callable[[str], str]) -> str:
    """One entry. Where the drawing bends, it keeps a line; straight stretches may go."""
    original = "".join(lines)
    start = _GRAPH_ENTRY.match(original)
    if not start or "@@ -" in original or not original.endswith("\n"):
        return original
    width = len(start[1])
    margins = [line[:width] for line in lines[1:]]
    if not margins or any(margin.strip(_DRAWING) for margin in margins):
        return original
    content = "".join(line[width:] or "\n" for line in lines)
    header, *rest = split_after(change(content), "\n")
    bends = [margin.rstrip() + "\n" for margin in margins if margin.strip("| \n")]
    straight = [margin for margin in margins if not margin.strip("| \n")]
    margin = straight[-1].rstrip() if straight else ""
    body = [f"{margin} {line}" for line in rest if line.strip()]
    return "".join([start[1], header, *bends, *body])
