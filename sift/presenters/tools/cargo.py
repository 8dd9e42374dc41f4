"""cargo build, check and clippy, and rustc: progress, pointers and repeated hints go."""

import re

from sift.presenters import Declined, Output, omitted
from sift.presenters.grammars import excerpts, report
from sift.presenters.grammars.diagnostics import render, under_arrows

_PROGRESS = (
    r"^(?:(?:   Compiling|    Checking|  Downloaded|       Fresh| Documenting) [\w-]+ v\d.*"
    r"| Downloading crates \.\.\.)\n"
)
_FINISHED = r"^    Finished .+ target\(s\) in [\dms. ]+\n"
_HINTS = (
    r"^For more information about (?:this|an) error, try `rustc --explain \w+`\.\n",
    r"^Some errors have detailed explanations: .+\n",
    r"^\n(?=(?:warning|error)[:\[]|\Z)",
)
_ADVICE = re.compile(
    r"^ *= (help: .+|note: (?:see <|for more information).+)\n(?: {10,}\S.*\n)*", re.M
)
# The position already says where a diagnostic's one span is, so its label needs no alignment.
_ONLY_LABEL = re.compile(r"^( *--> .*\n *\d+ \|.*\n) *\| +\^+ (?=\w.*\n(?! *\|))", re.MULTILINE)
_LINT_LEVEL = re.compile(r"^ *= note: `(#\[\w+\([\w:]+\)\])`.* on by default\n", re.MULTILINE)
_LINT_LINK = re.compile(r"^ *= help: for further information visit \S+#(\w+)\n", re.MULTILINE)


def present(output: Output) -> list[str]:
    if output.has_flag("--message-format", "--error-format") or output.has_letter("v"):
        raise Declined
    return [shorten(text, keep_finished=True) for text in output.streams]


def shorten(text: str, *, keep_finished: bool = False) -> str:
    progress = _PROGRESS if keep_finished else f"{_PROGRESS}|{_FINISHED}"
    streams = report.omit([text], progress, "build line")
    if "-->" not in text:
        return streams[0]
    [text] = report.drop(excerpts.without_pointers(streams), *_HINTS)
    seen: set[str] = set()
    repeats = 0

    def once(advice: re.Match[str]) -> str:
        nonlocal repeats
        words = " ".join(advice[0].split())
        is_new = words not in seen
        seen.add(words)
        repeats += not is_new
        return advice[0] * is_new

    # The link is a lint's only name, unless the note that says it is on gives that too.
    named = set(re.findall(r"\(clippy::(\w+)\)", text))
    text = _LINT_LINK.sub(lambda link: "" if link[1] in named else f" = clippy::{link[1]}\n", text)
    text = _ONLY_LABEL.sub(r"\1 here: ", _ADVICE.sub(once, _LINT_LEVEL.sub(r" = \1\n", text)))
    [text] = excerpts.unpadded([render(under_arrows(text))])
    return text + (omitted(repeats, "repeated hint") if repeats and text.endswith("\n") else "")
