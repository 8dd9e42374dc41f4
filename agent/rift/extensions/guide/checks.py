"""The command that runs a project's tests, and whether they are nearer to passing."""

import re
import shlex
import shutil
from collections.abc import Mapping

from rift.extensions.guide.project import is_test

# Only a test command is taken from a request, which may as well quote one that must not be run.
_NAMED = re.compile(
    r"""(?<![\w/.-])(
        (python3?\ -m\ (pytest|unittest) | pytest | node\ --test | (cargo|go)\ test)
            (\ (-[\w-]+ | \./\.\.\. | [\w-]*[/.][\w/.:-]*\w))*
      | (npm|pnpm|yarn)\ (run\ )?test
      | make\ (test|check)(?![\w])(?!\ (pass|_))
      | (python3?|node|ruby|bash|sh)\ [\w./-]*(test|check)[\w./-]*\.(py|[cm]?js|rb|sh)
    )(?![\w-])""",
    re.VERBOSE,
)
_BY_FILE = (
    ("Makefile", r"(?m)^test:", "make test"),
    ("Makefile", r"(?m)^check:", "make check"),
    ("package.json", r'"test"\s*:\s*"(?!echo)', "npm test"),
    ("Cargo.toml", "", "cargo test"),
    ("go.mod", "", "go test ./..."),
)
_INTERPRETERS = {"py": "python3", "js": "node", "mjs": "node", "cjs": "node", "rb": "ruby"}
_INTERPRETERS["sh"] = "bash"
_MOST_SCRIPTS = 5
_PLACE = re.compile(r'(?<![\w./-])([\w./-]+\.[a-z]+)(?:", line |: line |:)(\d+)')
_FAILURE = re.compile(r"(?im)^\W*(fail|not ok)")


def find(request: str, texts: Mapping[str, str], search_path: str | None) -> str | None:
    """The first candidate whose program is installed."""
    candidates = [found[1] for found in _NAMED.finditer(request)]
    candidates += [
        command
        for name, pattern, command in _BY_FILE
        if name in texts and re.search(pattern, texts[name])
    ]
    candidates += _for_test_files({path: text for path, text in texts.items() if is_test(path)})
    installed = (each for each in candidates if shutil.which(each.split()[0], path=search_path))
    return next(installed, None)


def has_got_further(before: str, after: str) -> bool:
    """Of two failed runs' outputs, whether the second has fewer failures, or a later first one."""
    old = _places_in_tests(before)
    new = _places_in_tests(after)
    if old and new:
        return new < old or min(new) > min(old)
    return 0 < len(_FAILURE.findall(after)) < len(_FAILURE.findall(before))


def _places_in_tests(output: str) -> set[tuple[str, int]]:
    places = ((path.rpartition("/")[2], int(line)) for path, line in _PLACE.findall(output))
    return {(name, line) for name, line in places if is_test(name)}


def _for_test_files(tests: Mapping[str, str]) -> list[str]:
    python = {path: text for path, text in tests.items() if path.endswith(".py")}
    cases = [path for path, text in python.items() if "unittest" in text and "def test" in text]
    if cases:
        return [f"python3 -m unittest {shlex.join(cases)}"]
    if any("def test" in text for text in python.values()):
        return ["python3 -m pytest -q --tb=short"]
    scripts = [
        f"{_INTERPRETERS[suffix]} {shlex.quote(f'./{path}')}"
        for path, text in tests.items()
        if (suffix := path.rpartition(".")[2]) in _INTERPRETERS and text.strip()
    ]
    return [" && ".join(scripts)] if 0 < len(scripts) <= _MOST_SCRIPTS else []
