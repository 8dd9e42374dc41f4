"""Remove the colour that git, diff, grep or rg added, and keep the codes that a file holds."""

import re

_CODE = r"\x1b\[[0-9;]*m"
_RESET = r"\x1b\[0?m"
_ANY_CODE = re.compile(_CODE)
_HUNK_START = re.compile(rf"(?:{_CODE})*@@+ -\d")
# A tool colours a line from the outside. Whatever is left in `text` is the file's.
_HUNK_LINE = re.compile(
    rf"""(?:{_CODE})*+(?P<sign>[-+\ \\])
    (?:(?<=\+){_RESET}(?P<indent>(?:[\ \t]|\x1b\[41m[\ \t]++{_RESET})*+)(?:{_CODE})?)?
    (?P<text>.*?)(?:{_RESET})?
    (?:\x1b\[41m(?P<trailing>[\ \t\r]++){_RESET})?(?P<end>\r?)""",
    re.VERBOSE,
)
_GREP_CODE = re.compile(rf"{_CODE}\x1b\[K")
_RG_SPAN = re.compile(r"\x1b\[0m(?:\x1b\[1m\x1b\[31m|\x1b\[3[25]m)([^\x1b\n]*)\x1b\[0m")
_GIT_GREP_SPAN = re.compile(r"\x1b\[(?:1;31|3[256])m([^\x1b\n]*)\x1b\[m")


def strip_own(argv: list[str], text: str) -> str | None:
    """The text without the tool's colours, or None if it is neither a diff nor a search's hits."""
    if argv[:1] in (["grep"], ["egrep"], ["fgrep"]):
        return _GREP_CODE.sub("", text)
    if argv[:1] == ["rg"]:
        return _RG_SPAN.sub(r"\1", text)
    if argv[:1] == ["git"] and "grep" in argv:
        return _GIT_GREP_SPAN.sub(r"\1", text)
    if "@@ -" in text:
        return _from_diff(text)
    return None


def _from_diff(text: str) -> str:
    lines = text.split("\n")
    starts = [line for line in lines if _HUNK_START.match(line)]
    # Without coloured headers the codes are the file's, and by words they alone mark the changes.
    if not any("\x1b" in line for line in starts) or not _has_signs(lines):
        return text
    shown = []
    in_hunk = False
    for line in lines:
        row = _HUNK_LINE.fullmatch(line) if in_hunk else None
        if row:
            indent = _ANY_CODE.sub("", row["indent"] or "")
            shown.append(row["sign"] + indent + row["text"] + (row["trailing"] or "") + row["end"])
        else:
            in_hunk = bool(_HUNK_START.match(line))
            shown.append(_ANY_CODE.sub("", line))
    return "\n".join(shown)


def _has_signs(lines: list[str]) -> bool:
    changed = re.compile(r"(?:\x1b\[(?:1;)?3[1-6]m)+[-+]")
    return any(map(changed.match, lines))
