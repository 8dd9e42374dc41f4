"""Keep text that must stay verbatim out of reach of a presenter's patterns."""

import re

from sift.presenters import Declined

_HUNK = r"(?m)^@@ -\d+(?:,(\d{1,9}))? \+\d+(?:,(\d{1,9}))? @@.*\n"


class Shield:
    """Swaps whole lines for one line that starts with NUL, which no presented text holds."""

    __slots__ = ("_hidden", "_mark")

    def __init__(self, name: str) -> None:
        self._mark = f"\0{name}"
        self._hidden: dict[str, str] = {}  # Equal texts share a stand-in, and so still compare.

    def hide(self, text: str) -> str:
        return self._hidden.setdefault(text, f"{self._mark}{len(self._hidden)}\n")

    def hide_hunks(self, text: str) -> str:
        if self._mark in text:
            raise Declined
        if "@@ -" not in text:
            return text
        shown = []
        done = 0
        for header in re.finditer(_HUNK, text):
            end = _hunk_end(text, header)
            shown += [text[done : header.start()], self.hide(text[header.start() : end])]
            done = end
        return "".join(shown) + text[done:]

    def restore(self, text: str) -> str:
        """Declines if a hidden text has no place left."""
        if not self._hidden:
            return text
        originals: dict[str, str] = {}
        stand_ins = re.compile(f"{self._mark}\\d+\n")
        placed = set(stand_ins.findall(text))
        for hidden, stand_in in self._hidden.items():  # A later one may hold an earlier one.
            placed.update(stand_ins.findall(hidden))
            originals[stand_in] = stand_ins.sub(lambda found: originals[found[0]], hidden)
        if placed != set(originals):
            raise Declined
        return stand_ins.sub(lambda found: originals[found[0]], text)


def _hunk_end(text: str, header: re.Match[str]) -> int:
    """Where the lines that the header counts end, or the first line that no hunk holds."""
    old = int(header[1] or 1)
    new = int(header[2] or 1)
    end = header.end()
    while (old > 0 or new > 0) and (line_end := text.find("\n", end)) >= 0:
        sign = text[end]
        if sign not in " +-\\\n":
            break
        if sign in " -\n":
            old -= 1
        if sign in " +\n":
            new -= 1
        end = line_end + 1
    return end
