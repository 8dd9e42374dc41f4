"""Source excerpts under a message. The code stays; lines that only point or frame it go."""

import re

from sift.codecs.segments import split_after

_BLOCK = re.compile(r"(?:^(?: *+>? *+\d+ ?[|+~-]| *\|| *\+\+\+ \|).*\n)+", re.MULTILINE)
_CODE = re.compile(r" *+(>?) *+(\d+ ?\|(.*))\n")
_POINTER = re.compile(r" *\|[ |_/^~+-]*\n")  # An empty gutter, or carets with no label.
_TRIVIAL = 12  # Characters of code below which a line is no dearer than its absence is odd.


def without_pointers(streams: list[str]) -> list[str]:
    """Also leaves out a line of context that an earlier excerpt has shown."""
    seen: set[str] = set()

    def tidy(block: re.Match[str]) -> str:
        lines = split_after(block[0], "\n")
        # With no numbered line, a bar may be something that a program printed.
        if not any(re.match(r" *+>? *+\d", line) for line in lines):
            return block[0]
        shown = []
        for line, below in zip(lines, [*lines[1:], ""], strict=True):
            if code := _CODE.fullmatch(line):
                is_context = not code[1] and not (
                    below.lstrip().startswith("|") and below.strip(" |\n")
                )
                text = code[3].strip()
                if is_context and (not text or (code[2] in seen and len(text) > _TRIVIAL)):
                    continue
                seen.add(code[2])
            elif _POINTER.fullmatch(line):
                continue
            shown.append(line)
        return "".join(shown)

    return [_BLOCK.sub(tidy, text) if "|" in text else text for text in streams]


def unpadded(streams: list[str]) -> list[str]:
    """Line numbers lose their padding, unless a label under the code depends on its place."""

    def tidy(block: re.Match[str]) -> str:
        if re.search(r"(?m)^ *\|", block[0]):
            return block[0]
        return re.sub(r"(?m)^ *+(>?) *+(\d+) ?\|", r"\1\2|", block[0])

    return [_BLOCK.sub(tidy, text) if "|" in text else text for text in streams]


def is_carets(line: str) -> bool:
    return bool(line.strip()) and not line.strip(" \t^~\n")
