"""Tools that print `path:line:column: message`: flake8, pylint, mypy, tsc, go, javac and more."""

import re
from collections.abc import Iterator

from sift.codecs.segments import split_after
from sift.presenters import Declined, Output
from sift.presenters.grammars import excerpts, report
from sift.presenters.grammars.diagnostics import Diagnostic, render

_PATH = r"((?:[A-Za-z]:)?[^\s:()]++)"
_HEAD = re.compile(rf"{_PATH}(?::(\d+(?::\d+)?)(?::| -)|\((\d+,\d+)\):) (.+)\n")
_RELATED = re.compile(r"  \S+:\d+:\d+\n")  # tsc heads a related excerpt with its place.
_DECORATION = (
    r"^\*{13} Module \S+\n",  # pylint; each row names its file.
    r"^\n?-{20,}\n(?=Your code has been rated)",
    r"^Inspecting \d+ files?\n[.CWEFRI]+\n\nOffenses:\n\n",  # rubocop
)
_EXACT = (
    "--format",
    "--output-format",
    "--out-format",
    "--output",
    "-f",
    "-json",
    "--msg-template",
)


def present(output: Output) -> list[str]:
    if output.has_flag(*_EXACT) and not any(word.endswith("concise") for word in output.argv):
        raise Declined
    return [render(parse(text)) for text in report.drop(output.streams, *_DECORATION)]


def parse(text: str) -> Iterator[Diagnostic | str]:
    lines = split_after(text, "\n")
    last: Diagnostic | None = None
    for at, line in enumerate(lines):
        ahead = lines[at + 1 : at + 4]
        if (head := _HEAD.fullmatch(line)) and not head[1].isdigit():
            position = head[2] or head[3].replace(",", ":")
            if last and head[4].startswith("note: "):
                is_here = last.path == head[1]
                last.details.append(f" {position}: {head[4]}\n" if is_here else line)
            else:
                yield (last := Diagnostic(head[1], position, head[4]))
        elif last and (excerpts.is_carets(line) or (line == "\n" and _goes_on(ahead))):
            continue
        elif last and line.endswith("\n") and (line[0] in " \t" or _is_quoted(ahead)):
            last.details.append(line)
        elif last and _is_wrapped(last, line, ahead):
            last.message += f"\n{line[:-1]}"
        elif not (excerpts.is_carets(line) and at > 1 and _RELATED.fullmatch(lines[at - 2])):
            last = None
            yield line


def _goes_on(ahead: list[str]) -> bool:
    """Whether a blank line lies inside the list, as in `tsc --pretty`."""
    return bool(ahead) and bool(_HEAD.fullmatch(ahead[0]) or _is_quoted(ahead[1:]))


def _is_quoted(ahead: list[str]) -> bool:
    return bool(ahead) and excerpts.is_carets(ahead[0])


def _is_wrapped(last: Diagnostic, line: str, ahead: list[str]) -> bool:
    """`mypy --pretty` folds a message, which ends with its code, above the excerpt."""
    if last.details or last.message.endswith("]") or not last.message.startswith("error: "):
        return False
    ends = [at for at, each in enumerate([line, *ahead]) if re.search(r"\[[a-z-]+\]\n", each)]
    return bool(ends) and not any(map(_HEAD.fullmatch, ahead[: ends[0]]))
