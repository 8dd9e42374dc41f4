"""git log, show and diff: shorter headers over untouched messages and hunks."""

import re

from sift.codecs.segments import split_after
from sift.presenters import Declined, Output
from sift.presenters.grammars import listing, stat

_EXACT = ("--format", "--pretty", "--raw", "--numstat", "--binary", "--full-index", "--no-abbrev")
_WORDS = ("--word-diff", "--color-words")  # Their hunks have no signs to tell them from headers.
_COMMIT = re.compile(
    r"^commit ([0-9a-f]{10})[0-9a-f]{30,54}((?: \(.+\))?)\n(?:(Merge: .+)\n)?"
    r"Author: (.*) <.*>\nDate: +(.+)\n(?:\n((?:    .*\n)+)\n?)?",
    re.MULTILINE,
)
_IN_GRAPH = re.compile(
    r"^([*|\\/ ]+commit [0-9a-f]{10})[0-9a-f]{30}|^([|\\/ ]+Author: .*) <.*>$", re.MULTILINE
)
_FILE = re.compile(
    r"^diff --git a/(.+) b/\1\n((?:(?:new|deleted) file mode \d+\n)?)"
    r"index \w+\.\.\w+(?: 100644| 100755)?\n"
    r"--- (?:a/\1\t?|/dev/null)\n\+\+\+ (?:b/\1\t?|/dev/null)\n",
    re.MULTILINE,
)


def present(output: Output) -> list[str]:
    output.decline_for(*_EXACT, *_WORDS, "--no-abbrev-commit", "-z")
    operands = [word for word in output.argv[1:] if not word.startswith("-")]
    if "show" in operands and any(":" in word for word in operands[operands.index("show") :]):
        raise Declined  # A file's content.
    first, *others = output.streams
    if "show" in operands and not first.startswith(("commit ", "diff ", "tag ", " ")):
        raise Declined
    if output.has_flag("--name-only") and "diff" in operands:
        rows = [(line[:-1], "") if "/" in line else line for line in split_after(first, "\n")]
        return ["".join(listing.by_directory(rows)), *others]
    # Each line of a hunk starts with a space or a sign, so no header's pattern can match in one.
    first = _FILE.sub(r"diff \1\n\2", _COMMIT.sub(_commit, first))
    if output.has_flag("--graph") and "@@ -" not in first:
        first = _IN_GRAPH.sub(r"\1\2", first)
    parts = re.split(r"(?m)(^@@.*\n(?:[ +\\-].*\n)*)", first)
    parts[::2] = ["".join(stat.shorten(split_after(part, "\n"))) for part in parts[::2]]
    return ["".join(parts), *others]


def _commit(match: re.Match[str]) -> str:
    name, refs, merge, author, date, message = match.groups("")
    subject, *body = [line for line in split_after(message, "\n") if line.strip()] or ["    \n"]
    merged = f" ({merge})" if merge else ""
    return f"{name}{refs}{merged} {author}, {date}: {subject[4:]}{''.join(body)}"
