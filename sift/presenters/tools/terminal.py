"""Any command: colour and cursor codes go, and a line redrawn with CR keeps its last state."""

import re

from sift.presenters import Output

_ESCAPES = re.compile(
    r"""\x1b\[[0-9;:]*+[mK]                     # Colour, and erasing the line
      | \x1b\[\?(?:25|2026)[hl] | \x1b\(B       # The cursor's visibility, and the character set
      | \x1b\[1A(?=\x1b\[2K)                    # Up, to draw over a line, which then stays
      | \x1b\]8;[^\x07\x1b]*+(?:\x07|\x1b\\)    # Links
    """,
    re.VERBOSE,
)
_TO_FIRST_COLUMN = re.compile(r"\x1b\[[01]?G")
_PROGRESS = re.compile(r"\d ?%|\d/\d|\d of \d|\.\.\.|…|[█-▏░▒━⠀-⣿]|[=#]{3}|\bETA\b|B/s\b")
_SPINNER = r"^[-\\|/⠀-⣿◐◓◑◒](?= |$)|(?<= )[-\\|/]$"
_TROUBLE = r"(?i)\b(?:error|warning|failed|fatal)\b(?![=:]? ?0\b)"


def present(output: Output) -> list[str]:
    # In a diff or a search hit, a CR belongs to the file.
    is_search = output.argv[:1] in (["ag"], ["egrep"], ["fgrep"], ["grep"], ["rg"])
    is_diff = any("@@ -" in text for text in output.streams)
    if is_search or is_diff or "grep" in output.argv[1:2]:
        return [_without_own_colours(output.argv, text) for text in output.streams]
    shown = [_ESCAPES.sub("", _TO_FIRST_COLUMN.sub("\r", text)) for text in output.streams]
    return ["\n".join(map(_last_state, text.split("\n"))) for text in shown]


def _without_own_colours(argv: list[str], text: str) -> str:
    from sift.presenters.grammars import colours

    plain = colours.strip_own(argv, text)
    return _ESCAPES.sub("", text) if plain is None else plain


def _last_state(line: str) -> str:
    """Text before a CR goes only if it is one of a series of states. Any other CR is data."""
    body = line.rstrip("\r")
    if "\r" not in body:
        return line
    states = [state for state in body.split("\r") if state.strip()] or [""]
    kinds = [_kind(state) for state in states]
    kept = []
    trouble = []
    for at, state in enumerate(states[:-1]):
        if not _is_redrawn(state, kinds[max(at - 2, 0) : at], kinds[at : at + 3]):
            kept.append(state)
        elif re.search(_TROUBLE, state):
            trouble.append(state)
    if len(kept) == len(states) - 1 and (kept or not body.startswith("\r")):
        return line
    return "\r".join([*kept, " ".join([*trouble[:1], *trouble[1:][-1:], states[-1].rstrip(" ")])])


def _kind(state: str) -> str:
    """What stays the same from one state of a counter, bar or spinner to the next."""
    steady = re.sub(_SPINNER, "*", state.rstrip(" "))
    if _PROGRESS.search(state):
        # A bar may name the file in hand, so only its first word is steady.
        label = re.match(r"\W*+([^\W\d]*+)", steady)
        return f"progress {label[1] if label else ''}" if state[0] != "\t" else state
    return re.sub(r" *+\d[\d.]*+", "0", steady)


def _is_redrawn(state: str, kinds_before: list[str], kinds_from_here: list[str]) -> bool:
    """Whether a later state was drawn over this one.

    It takes two states of one kind that show progress, or three of a bare counter.
    """
    kind = kinds_from_here[0]
    near = "".join("=" if each == kind else " " for each in [*kinds_before, *kinds_from_here])
    if _PROGRESS.search(state):
        at = len(kinds_before)
        return "==" in near[max(at - 1, 0) : at + 2]
    # Values with separators between them are the records of a file with CR line ends.
    return "===" in near and not re.search(r"[,;\t]\S", state)
