"""find, fd and other lists of paths: each directory once, before its entries."""

from sift.codecs.segments import split_after
from sift.presenters import Output
from sift.presenters.grammars import listing
from sift.presenters.tools import ls

_OTHER_OUTPUT = ("-exec", "-execdir", "-ok", "-printf", "--exec", "--exec-batch", "-x", "-X")


def present(output: Output) -> list[str]:
    if output.has_flag("-ls", "--list-details"):
        return ls.present(output)
    output.decline_for(*_OTHER_OUTPUT, "--format")
    first, *others = output.streams
    return [grouped(first), *others]


def grouped(text: str) -> str:
    return "".join(listing.by_directory(map(_row, split_after(text, "\n"))))


def _row(line: str) -> listing.Row | str:
    path = line.removesuffix("\n")
    if line.endswith("\n") and listing.is_word(path) and listing.has_directory(path):
        return path, ""
    return line
