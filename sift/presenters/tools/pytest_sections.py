"""The sections of pytest's report that follow its progress rows."""

import re

from sift.codecs.segments import split_after
from sift.presenters.grammars import excerpts, frames, report
from sift.presenters.tools.traces import PYTHON_LIBRARY

_HEADING = re.compile(r"^(?:_+ (?!_ _)(.+?) _+|-+ (Captured .+?) -+)\n", re.MULTILINE)
_BETWEEN_ENTRIES = re.compile(r"^(?:_ )+_? ?\n", re.MULTILINE)
_SHORT_FRAME = r"\S.*:\d+: in \S+\n(?:    .*\n)?+(?!    )"
_LOCATION = re.compile(r"(\S.*):\d+: ?\w*\n")
_ERROR = re.compile(r"^E( {3,}+).*\n(?:E\1.*\n)*+(?!E )", re.MULTILINE)
_ARGUMENTS = re.compile(r"\w+ += ")
_WARNING = re.compile(r"((?:[^\s].*\n)+)  (\S+):(\d+): (\w+: .*\n)((?:  .*\n)*)\n")


def shorten(title: str, body: str, whole: str) -> str:
    if title in ("FAILURES", "ERRORS"):
        return _failures(body)
    if title == "warnings summary":
        return _warnings(body)
    if title == "short test summary info":
        return _summary(body, whole)
    if title == "tests coverage":
        [body] = report.drop([body], r"^-{20,}\n", r"^_+ | _+$")
        return re.sub(
            r"(?m)^(?:\S.* \d+%|Name +Stmts ).*", lambda row: " ".join(row[0].split()), body
        )
    return body


def _failures(body: str) -> str:
    [body] = report.drop([body], r"^\[gw\d+\] \w+ -- Python [\d.]+ \S+\n")
    start, *rest = _HEADING.split(body)
    shown, seen = [start], set[str]()
    for test, captured, text in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        shown.append(
            f"-- {captured} --\n{text}" if captured else f"__ {test} __\n{_trace(text, seen)}"
        )
    return "".join(shown)


def _trace(text: str, seen: set[str]) -> str:
    entries: list[str] = []
    for entry in _BETWEEN_ENTRIES.split(text):
        lines = [line for line in split_after(entry, "\n") if line.strip() not in ("", "E")]
        entry = "".join(line for line in lines if line[0] == "E" or not excerpts.is_carets(line))
        # Outer and inner entries are long; those between them have two lines each.
        entries += filter(None, re.split(f"(?m)^({_SHORT_FRAME})", entry))
    if not entries:
        return text
    kept = _ERROR.sub(_unpadded, frames.shorten(entries, _is_library, innermost=-1))
    return re.sub(r"(?m)(?:^    .*\n){3,}(?=>)", lambda source: _once(source[0], seen), kept)


def _unpadded(error: re.Match[str]) -> str:
    """pytest indents an error as deeply as the line that raised it."""
    return re.sub(f"(?m)^E{error[1]}", "E ", error[0])


def _is_library(entry: str) -> bool:
    lines = split_after(entry, "\n")
    if re.fullmatch(_SHORT_FRAME, entry):
        return bool(re.search(PYTHON_LIBRARY, lines[0]))
    is_known = all(line.startswith(("    ", ">")) or _ARGUMENTS.match(line) for line in lines[:-1])
    return is_known and bool(
        _LOCATION.fullmatch(lines[-1]) and re.search(PYTHON_LIBRARY, lines[-1])
    )


def _once(source: str, seen: set[str]) -> str:
    """Each case of a parametrised test prints the same function."""
    if source not in seen:
        seen.add(source)
        return source
    name = re.search(r"def (\w+)", source)
    return f"    [{name[1] if name else 'source'} as above]\n"


def _warnings(body: str) -> str:
    """Each warning once, over its places; then the tests that raised it."""
    [body] = report.drop([body], r"^-- Docs: https://docs\.pytest\.org\S+\n")
    return re.sub(f"(?m)^(?:{_WARNING.pattern})++", _grouped_warnings, body)


def _grouped_warnings(run: re.Match[str]) -> str:
    places: dict[tuple[str, str], list[str]] = {}
    tests: dict[tuple[str, str], dict[str, None]] = {}
    for raised_in, path, line, message, source in _WARNING.findall(run[0]):
        places.setdefault((path, message), []).append(f" {line}: {source.strip()}\n")
        tests.setdefault((path, message), {}).update(dict.fromkeys(split_after(raised_in, "\n")))
    return "".join(
        f"{''.join(tests[path, message])} {path}: {message}{''.join(found)}"
        for (path, message), found in places.items()
    )


def _summary(body: str, whole: str) -> str:
    """A row's message is the start of one that its failure gives in full."""
    errors = "".join(re.findall(r"(?m)^E  .*\n", whole))

    def row(match: re.Match[str]) -> str:
        return match[1] if match[2].removesuffix("...") in errors else match[0]

    body = re.sub(r"(?m)^((?:FAILED|ERROR) [^\s\[]+(?:\[.*?\])?) - (.+)$", row, body)
    passed = re.findall(r"\b(\d+) passed", whole)[-1:]
    if [str(report.count([body], r"^PASSED \S+::.+\n"))] != passed:
        return body
    return re.sub(r"(?m)^PASSED \S+::.+\n", "", body)
