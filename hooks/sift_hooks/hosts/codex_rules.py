"""Whether one of Codex's rules may match a line. A rule that cannot be read here may match any.

Rules are Starlark, which Python can parse. Asking Codex itself would add its start to each command.
"""

import ast
import os
from collections.abc import Iterator

from sift import shell

_OTHER_CALLS = ("host_executable", "network_rule")


def may_match(line: str, home: str, directory: str) -> bool:
    commands = [stages[0] for stages in shell.parse(line) or []]
    try:
        return any(
            _matches(pattern, argv)
            for path in _files(home, directory)
            for pattern in _patterns(path)
            for argv in commands
        )
    except (OSError, SyntaxError, ValueError, LookupError, TypeError):
        return True


def _files(home: str, directory: str) -> Iterator[str]:
    folders, below = [home, "/etc/codex"], ""
    while directory != below:
        folders.append(os.path.join(directory, ".codex"))
        directory, below = os.path.dirname(directory), directory
    for folder in filter(os.path.isdir, (os.path.join(each, "rules") for each in folders)):
        names = (name for name in os.listdir(folder) if name.lower().endswith(".rules"))
        yield from (os.path.join(folder, name) for name in names)


def _patterns(path: str) -> Iterator[list[str | list[str]]]:
    with open(path, "rb") as file:
        statements = ast.parse(file.read()).body
    for statement in statements:
        match statement:
            case ast.Expr(ast.Call(ast.Name("prefix_rule"), given, named)):
                patterns = [*given[:1], *(each.value for each in named if each.arg == "pattern")]
                yield ast.literal_eval(patterns[0])
            case ast.Expr(ast.Call(ast.Name(name))) if name in _OTHER_CALLS:
                pass
            case _:
                raise ValueError("a computed rule")


def _matches(pattern: list[str | list[str]], argv: list[str]) -> bool:
    choices = [[word] if isinstance(word, str) else word for word in pattern]
    return len(choices) <= len(argv) and any(
        all(word in allowed for allowed, word in zip(choices, [program, *argv[1:]], strict=False))
        for program in (argv[0], os.path.basename(argv[0]))
    )
