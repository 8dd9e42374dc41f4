"""find, fd and other lists of paths: each directory once, before its entries."""

from sift.codecs.segments import split_after
from sift.presenters import Output
from sift.presenters.grammars import listing

_OTHER_OUTPUT = ("-exec", "-execdir", "-ok", "-printf", "-ls", "--exec", "--exec-batch", "-x", "-X")


def present(output: Output) -> list[str]:
    output.decline_for(*_OTHER_OUTPUT, "--format", "--list-details")
    first, *others = output.streams
    return ["".join(listing.by_directory(map(_row, split_after(first, "\n")))), *others]


def _row(line: str) -> listing.Row | str:
    is_path = line.endswith("\n") and "/" in line[:-2] and listing.is_word(line[:-1])
    return (line[:-1], "") if is_path else line
