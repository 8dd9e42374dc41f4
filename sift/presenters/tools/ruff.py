"""ruff check: findings by file, without pointers or the lines that a fix shows again."""

from sift.presenters import Output
from sift.presenters.grammars import excerpts
from sift.presenters.grammars.diagnostics import render, under_arrows
from sift.presenters.tools import diagnostics

_UNSAFE = "\nnote: This is an unsafe fix and may change runtime behavior\n"


def present(output: Output) -> list[str]:
    output.decline_for("--diff", "--statistics", "--show-files", "--show-settings")
    if not any("--> " in text for text in output.streams):
        return diagnostics.present(output)
    streams = excerpts.without_pointers(output.streams)
    return excerpts.unpadded(
        [render(under_arrows(text)).replace(_UNSAFE, "\n(unsafe fix)\n") for text in streams]
    )
