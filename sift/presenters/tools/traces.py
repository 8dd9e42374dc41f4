"""Any command: stack traces of Python, Node, Java, Go, Rust and Ruby."""

import re

from sift.presenters import Output
from sift.presenters.grammars import excerpts, frames

PYTHON_LIBRARY = r"[/\\](?:site|dist)-packages[/\\]|[/\\]lib/python\d|\\Lib\\|<frozen "
_JAVA_FRAME = r"[ \t]++at [\w$./@<>-]+\(.*\)(?: ~?\[.*\])?\n"
_JAVA_LIBRARY = (
    r"[ \t]at (?:[\w.@-]*/)*(?:javax?|jakarta|jdk|sun|com\.sun|junit|kotlinx?|scala|reactor"
    r"|io\.netty|com\.fasterxml|(?:worker\.)?org\.(?:junit|opentest4j|gradle|testng|mockito|assertj"
    r"|hamcrest|springframework|hibernate|eclipse\.jetty|codehaus"
    r"|apache\.(?:maven|catalina|tomcat|coyote)))\."
)

# Text that shows a language may be present; one frame; what marks a library's; the innermost one.
_LANGUAGES = (
    ('  File "', r'( ++(?:\| ++)?)File ".+", line \d+, in .+\n(?:\1  .*\n)*', PYTHON_LIBRARY, -1),
    (
        "  at ",
        r" +at (?!/rustc/|\./)(?:.+:\d+:\d+\)?|.+ \((?:<anonymous>|native|index \d+)\))\n",
        r"node_modules[/\\]|[ (]node:|\((?:<anonymous>|native|index \d+|internal/.*)\)",
        0,
    ),
    ("(node:", r" +(?!at )(?:async |new )?[\w.<>]+ \(.+:\d+:\d+\)\n", r"node_modules/|\(node:", 0),
    (" ❯ ", r" ❯ .+:\d+:\d+\n", r"node_modules[/\\]| node:", 0),
    ("\tat ", _JAVA_FRAME, _JAVA_LIBRARY, 0),
    ("        at ", _JAVA_FRAME, _JAVA_LIBRARY, 0),  # As Gradle indents them.
    (
        "\ngoroutine ",
        r"(?:\S.*\)|created by .+)\n\t.+\.(?:go|s):\d+(?: .+)?\n",
        r"\t\S*/(?:go[\w.-]*|libexec|x64)/src/(?![\w-]+\.[\w.]+/)|/pkg/mod/|\t_testmain\.go",
        0,
    ),
    (
        "stack backtrace:",
        r" +\d+: +\S.*\n(?: {8,}at .+\n)?",
        r"at /rustc/|at /usr/src/rustc|/\.cargo/registry/|/rustlib/"
        r"|\d: +(?:0x\w+ - )?(?:<?(?:std|core|alloc|test)::|__|rust_|_start|<unknown>).*\n\Z",
        0,
    ),
    (":in ", r"[ \t]+(?:from |# )?\S+:\d+:in [`'].+\n", r"/gems/|/lib/ruby/|<internal:", 0),
)


def present(output: Output) -> list[str]:
    return list(map(_shorten, output.streams))


def _shorten(text: str) -> str:
    for mark, frame, library, innermost in _LANGUAGES:
        if mark in text:
            text = _each_trace(text, frame, library, innermost)
    return text


def _each_trace(text: str, frame: str, library: str, innermost: int) -> str:
    is_python = library is PYTHON_LIBRARY
    one, is_library = re.compile(f"(?m)^{frame}"), re.compile(library).search

    def shorten(trace: re.Match[str]) -> str:
        found = [match[0] for match in one.finditer(trace[0])]
        if is_python:
            return frames.shorten(list(map(_without_carets, found)), _is_python_library, innermost)
        return frames.shorten(found, is_library, innermost)

    return re.sub(f"(?m)^(?:{frame})++", shorten, text)


def _without_carets(frame: str) -> str:
    if "^" not in frame:
        return frame
    lines = frame.split("\n")
    return "\n".join(line for line in lines if not excerpts.is_carets(line.replace("|", " ", 1)))


def _is_python_library(frame: str) -> bool:
    """A line that cannot be the frame's own code may be something printed, and keeps the frame."""
    head, *code, _ = frame.split("\n")
    if not re.search(PYTHON_LIBRARY, head) or ('"<frozen ' in head and code):
        return False
    # From Python 3.13 on, a statement may take several lines.
    margin = code[0][: len(code[0]) - len(code[0].lstrip(" |"))] if code else ""
    goes_on = tuple(margin + start for start in (" ", ")", "]", "}", "...<"))
    is_open = len(code) < 2 or any(
        code[0].count(a) > code[0].count(b) for a, b in ("()", "[]", "{}")
    )
    return is_open and all(line.startswith(goes_on) for line in code[1:])
