"""git status: each kind of change is stated once, over its paths, and the stock hints go."""

from sift.codecs.segments import split_after
from sift.presenters import Declined, Output
from sift.presenters.grammars import listing

_EXACT_FLAGS = ("--porcelain", "--short", "--null", "--verbose", "--column")
_CHANGES = ("Changes to be committed:\n", "Changes not staged for commit:\n")
_LISTS = ("Untracked files:\n", "Ignored files:\n")
_KINDS = {
    f"\t{kind + ':':12}": kind
    for kind in ("modified", "new file", "deleted", "renamed", "copied", "typechange")
}
# Hints on how to leave a merge, rebase or bisect are not here: they describe a state.
_HINTS = (
    '  (use "git add <file>..." to ',
    '  (use "git add -f <file>..." to ',
    '  (use "git add/rm <file>..." to update ',
    '  (use "git restore <file>..." to ',
    '  (use "git restore --staged <file>..." to ',
    '  (use "git rm --cached <file>..." to ',
    '  (use "git push" to ',
    '  (use "git pull" ',
)
_CLOSINGS = (
    "no changes added to commit (",
    "nothing added to commit but untracked files present (",
)


def present(output: Output) -> list[str]:
    if any(map(_asks_exact_format, output.argv[1:])):
        raise Declined
    first, *others = output.streams
    if not any(mark in first for mark in ("On branch ", "HEAD detached ", *_CHANGES, *_LISTS)):
        raise Declined
    if "\ndiff --git " in first:
        raise Declined
    return [_shorten(first), *others]


def _asks_exact_format(word: str) -> bool:
    if word.startswith("--"):
        return len(word) > 3 and any(flag.startswith(word.split("=")[0]) for flag in _EXACT_FLAGS)
    return word.startswith("-") and not set("svz").isdisjoint(word.partition("u")[0])


def _shorten(text: str) -> str:
    shown: list[str] = []
    paths: dict[str, list[str]] = {}
    section = ""
    for line in split_after(text, "\n"):
        if section in _CHANGES and line[:13] in _KINDS and line.endswith("\n"):
            paths.setdefault(_KINDS[line[:13]], []).append(line[13:])
            continue
        shown += _grouped(paths)
        paths = {}
        if line == "\n":
            section = ""
        elif section == "Unmerged paths:\n":
            shown.append(line)
        elif section in _LISTS and line.startswith("\t"):
            shown.append(f" {line[1:]}")
        elif line.startswith(_CLOSINGS) and line.endswith(")\n"):
            shown.append(line.partition(" (")[0] + "\n")
        elif not (line.startswith(_HINTS) and line.endswith(")\n")):
            shown.append(line)
            if line in (*_CHANGES, *_LISTS, "Unmerged paths:\n"):
                section = line
    return "".join(shown + _grouped(paths))


def _grouped(paths: dict[str, list[str]]) -> list[str]:
    return [
        f"{kind}: {rows[0]}" if len(rows) == 1 else f"{kind}:\n{_listed(rows)}"
        for kind, rows in paths.items()
    ]


def _listed(rows: list[str]) -> str:
    return "".join(f" {line}" for line in listing.by_directory([(row[:-1], "") for row in rows]))
