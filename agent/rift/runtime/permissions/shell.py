"""Every command that a shell line may run, by a full bash grammar."""

import functools
import os
import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from rift.errors import Blocked

if TYPE_CHECKING:
    from tree_sitter import Node, Parser

MAX_LINE = 128 << 10
MAX_DEPTH = 8
MAX_COMMANDS = 2000
_SHELLS = {"sh", "bash", "zsh", "dash", "ksh", "ash", "fish"}
# These run a command that is among their arguments.
_RUNNERS = {
    *("builtin", "busybox", "chroot", "chrt", "command", "coproc", "doas", "env", "exec", "flock"),
    *("ionice", "nice", "nohup", "rtk", "script", "setsid", "sift", "stdbuf", "strace", "sudo"),
    *("taskset", "time", "timeout", "unbuffer", "watch", "xargs"),
    *("uv", "uvx", "poetry", "npx", "pnpm", "bundle"),
}
_VERBS = {"run", "proxy", "summary", "err", "test", "exec"}
_ESCAPE = re.compile(r"\\(.)", re.DOTALL)


@dataclass
class Analysis:
    written: list[str] = field(default_factory=list)  # As an allow rule must match them.
    possible: list[list[str]] = field(default_factory=list)  # As any other rule may.
    guessed: list[list[str]] = field(default_factory=list)  # From any word of an uncertain line.
    reads: list[str] = field(default_factory=list)
    writes: list[str] = field(default_factory=list)
    certain: bool = True  # False if something runs that cannot be read from the line.


@functools.cache
def _language() -> object:
    import tree_sitter_bash
    from tree_sitter import Language

    return Language(tree_sitter_bash.language())


def _parser() -> "Parser":
    from tree_sitter import Parser

    return Parser(_language())  # type: ignore[arg-type]


def analyse(line: str) -> Analysis:
    if len(line) > MAX_LINE:
        raise Blocked(f"A command may have {MAX_LINE >> 10} KiB. Write a script to a file.")
    found = Analysis()
    _read_line(line, found, 0)
    if not found.certain:  # Any of its words may then start a command.
        bare = re.sub(r"""\$?["']|\\\n?""", "", line).replace(",", " ")
        for words in filter(None, map(str.split, re.split(r"[;&|()`\n{}<>=]", bare))):
            found.possible.append(words)
            found.guessed += (words[at : at + 32] for at in range(1, len(words)))
    return found


def _check_limits(found: Analysis, depth: int) -> None:
    if depth > MAX_DEPTH or len(found.possible) > MAX_COMMANDS:
        raise Blocked("This command is too long or too deeply nested to check. Simplify it.")


def _read_line(line: str, found: Analysis, depth: int) -> None:
    _check_limits(found, depth)
    root = _parser().parse(line.encode(errors="replace")).root_node
    # The grammar ends a word at a line continuation, and the shell does not.
    found.certain &= not root.has_error and not re.search(r"\S\\\n\S", line)
    pending = [root]
    while pending:
        node = pending.pop()
        pending += reversed(node.children)
        if node.type == "command":
            _read_command(node, found, depth)
        elif node.type == "file_redirect":
            _read_redirect(node, found)
        elif node.type in ("declaration_command", "unset_command") or (
            node.type == "variable_assignment" and node.parent and node.parent.type != "command"
        ):
            found.written.append(_text(node))
        elif node.type == "for_statement":  # It assigns, and its variable may be PATH.
            found.certain &= _text(node.child_by_field_name("variable") or node).islower()
        elif node.type in ("heredoc_body", "expansion", "regex") and re.search(
            r"`|\$\(", _text(node)
        ):
            found.certain &= _is_quoted_heredoc(node)  # The grammar misses some of these.
        elif node.type == "command_substitution":
            found.certain &= "\\`" not in _text(node)


def _is_quoted_heredoc(node: "Node") -> bool:
    siblings = node.parent.children if node.parent else []
    return any(each.type == "heredoc_start" and _text(each)[0] in "'\"" for each in siblings)


def _text(node: "Node") -> str:
    return (node.text or b"").decode(errors="replace")


def _word(node: "Node") -> str:
    """Without its quotes. An expansion stays as it was written."""
    if node.type in ("command_name", "concatenation"):
        return "".join(map(_word, node.children))
    text = _text(node)
    if node.type == "raw_string":
        return text[1:-1]
    if node.type == "ansi_c_string":
        return text[2:-1].encode("latin-1", "replace").decode("unicode_escape", "replace")
    if node.type == "string":
        return re.sub(r'\\([$`"\\])', r"\1", text[1:-1])
    return _ESCAPE.sub(r"\1", text) if node.type == "word" else text


def _read_redirect(node: "Node", found: Analysis) -> None:
    for target in map(_word, node.children_by_field_name("destination")[:1]):
        is_copy = any(child.type in (">&", "<&") for child in node.children)
        if not re.fullmatch(r"/dev/(?:null|stdout|stderr)" + r"|\d+|-" * is_copy, target):
            is_input = any(child.type == "<" for child in node.children)
            (found.reads if is_input else found.writes).append(target)
    # The grammar gives a redirect the words after it, as in `git 2>log push`.
    found.certain &= len(node.children_by_field_name("destination")) <= 1
    if not found.certain and node.parent:
        before = [_word(word) for each in node.parent.children[:1] for word in each.named_children]
        after = map(_word, node.children_by_field_name("destination")[1:])
        found.possible.append([*before, *after] or [""])


def _read_command(node: "Node", found: Analysis, depth: int) -> None:
    parts = [*node.children_by_field_name("name"), *node.children_by_field_name("argument")]
    if not (argv := list(map(_word, parts))):
        return
    assigned = [_text(each) for each in node.children if each.type == "variable_assignment"]
    inner = argv[3:] if argv[:3] == ["sift", "run", "--"] else argv
    found.written.append(" ".join([*assigned, *inner]))
    _read_argv(argv, found, depth)


def _read_argv(argv: list[str], found: Analysis, depth: int) -> None:
    _check_limits(found, depth)
    found.possible.append(argv)
    found.certain &= argv[0] == "[" or not re.search(r"[$`*?\[{]", argv[0])
    program, rest = os.path.basename(argv[0]), argv[1:]
    if program in _SHELLS:
        _read_shell(rest, found, depth + 1)
    elif program in ("eval", "trap", "alias"):
        script = " ".join(rest).removeprefix("-- ")
        _read_line(script.partition("=")[2] if program == "alias" else script, found, depth + 1)
        found.certain &= program == "eval"
    elif program.startswith("python") and rest[:2] == ["-m", "sift"]:
        _read_argv(rest[1:], found, depth + 1)
    elif program in ("source", "."):
        found.certain &= not any(word.startswith(("<(", "/dev/")) for word in rest)
    elif program == "find":
        for at in (at for at, word in enumerate(rest[:-1]) if re.match("-exec|-ok", word)):
            _read_argv(
                [word for word in rest[at + 1 :] if word not in ";+"] or [""], found, depth + 1
            )
    elif program == "git":  # As if `-C dir` and the like were not there.
        found.possible += (["git", *words] for words in _operands(rest, set()))
    elif program in _RUNNERS and argv[:2] not in (["command", "-v"], ["command", "-V"]):
        found.certain &= not any(re.match(r"-\w*S.|--split", word) for word in rest[:8])
        rest = [re.sub(r"^(?:-\w*?S|--split-string=)(?=.)", "", word) for word in rest]
        for words in _operands(rest, _VERBS, skips_one=program in ("chroot", "flock", "taskset")):
            _read_argv(words, found, depth + 1)
            if " " in words[0]:  # As for `env -S` and `watch`.
                _read_line(f"{words[0]} {shlex.join(words[1:])}", found, depth + 1)


def _read_shell(words: list[str], found: Analysis, depth: int) -> None:
    values = {at + 1 for at, word in enumerate(words) if re.fullmatch(r"[-+][a-zA-Z]*[oO]", word)}
    operands = [word for at, word in enumerate(words) if at not in values and word[:1] not in "-+"]
    if any(re.fullmatch(r"-[a-zA-Z]*c[a-zA-Z]*", word) for word in words):
        for script in operands[:1]:
            _read_line(script, found, depth)
    else:  # It may run its standard input.
        is_file = bool(operands) and not operands[0].startswith(("/dev/", "/proc/", "<("))
        found.certain &= is_file and not any(re.fullmatch(r"-[a-z]*s[a-z]*", w) for w in words)


def _operands(words: list[str], verbs: set[str], skips_one: bool = False) -> Iterator[list[str]]:
    """Each place where the inner command may start. A word after an option may be its value."""
    for at, word in enumerate(words):
        if re.match(r"-|[\w.]+=|[\d.]+[smhd]?$", word):
            continue
        yield words[at:]
        before = words[at - 1] if at else ""
        if word not in verbs and (not before.startswith("-") or before == "--"):
            if not skips_one:
                return
            skips_one = False
