"""A new name for a definition, a key or a file, in every text that has the old one."""

import re
from collections.abc import Mapping
from pathlib import PurePosixPath

_NAME = re.compile(r"[A-Za-z_]\w*(?:-\w+)*")


def names_in(text: str) -> list[str]:
    return _NAME.findall(text)


def known_names(request: str, texts: Mapping[str, str]) -> list[str]:
    """The request's words that are in the project."""
    everything = "\n".join([*texts, *texts.values()])
    return [name for name in names_in(request) if re.search(rf"\b{name}\b", everything)]


def moves(old: str, new: str, request: str, texts: Mapping[str, str]) -> dict[str, str]:
    """The new path of each file that the request renames."""
    is_file = re.search(rf"\b{new}\.[a-z]|\b(module|file) `?{old}\b|\b{old}`? module\b", request)
    paths = _files_called(old, texts) if is_file else []
    named = [path for path in paths if str(path) in request]
    return {str(path): str(path.with_stem(new)) for path in named or paths}


def renamed(old: str, new: str, texts: Mapping[str, str], *, is_file: bool) -> dict[str, str]:
    """The texts that change. A file that shares the old name, and stays, is still found."""
    suffixes = [] if is_file else [path.suffix for path in _files_called(old, texts)]
    changed = {}
    for path, text in texts.items():
        kept = _mentions_of_file(old, suffixes, text) if suffixes else "(?!)"
        after = re.sub(rf"(?m)({kept})|\b{old}\b", lambda found: found[1] or new, text)
        if after != text and "/." not in f"/{path}":
            changed[path] = after
    return changed


def _files_called(stem: str, texts: Mapping[str, str]) -> list[PurePosixPath]:
    return [path for path in map(PurePosixPath, texts) if path.stem == stem]


def _mentions_of_file(stem: str, suffixes: list[str], text: str) -> str:
    """A pattern for where the name means the file."""
    python_import = rf"^[ \t]*import (?:[\w.]+\.)?{stem}\b(?! from|,.* from)"
    patterns = [
        python_import,
        rf"^[ \t]*from [\w.]*\b{stem}(?= import)",
        rf"/{stem}(?=[\"'])",
        rf"require(?:_relative)? [\"']{stem}\b",
        *(rf"\b{stem}{re.escape(suffix)}\b" for suffix in [*filter(None, suffixes), ".o"]),
    ]
    if re.search(python_import, text, re.MULTILINE):
        patterns.append(rf"\b{stem}(?=\.\w)")
    return "|".join(patterns)
