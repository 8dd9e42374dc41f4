"""The order in which a reader would want the lines of a long output."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, zip_longest

_ERROR = re.compile(
    r"(?<!\b0 )(?<!\bno )\b(?i:errors?|fail(?:ed|ures?|s)?|fatal|panic(?:ked)?|exception|traceback"
    r"|assert(?:ion)?|crit(?:ical)?|emerg|segmentation fault|denied|refused|timed out|not ok)\b"
    r"(?![=:] ?0\b|[./-]\w)|[a-z](?:Error|Exception)\b|^E {3}|\bERR!|[✕✖✗●]"
)
_WARNING = re.compile(r"\bwarn|Warning\b|\bdeprecated\b", re.IGNORECASE)
_SUMMARY = re.compile(r"\b\d+ (?:pass|fail|error|warning|problem|test|example|skipped)")
_VALUE = re.compile(r"\w*\d\w*")
_AROUND = (1, -1, 2, 3, -2, 4, 5)  # What explains an error mostly follows it.
_EXAMPLES = 40


def ranked(lines: list[str], ends: list[int], noise: set[int]) -> Iterator[int]:
    """Every index, best first, some more than once. `ends` holds where each stream ends."""
    useful = [at for at, line in enumerate(lines) if line.strip() and at not in noise]
    kinds = {at: _VALUE.sub("0", lines[at]) for at in useful}
    sizes = Counter(kinds.values())

    def examples(found: list[int]) -> list[int]:
        """The first line of each kind, rare kinds first."""
        first = {kinds[at]: at for at in reversed(found)}
        return sorted(first.values(), key=lambda at: (sizes[kinds[at]], at))

    def around(found: list[int]) -> Iterator[int]:
        return (at + step for step in _AROUND for at in found if at + step in kinds)

    errors = [at for at in useful if _ERROR.search(lines[at])]
    chief = examples(errors)
    streams = [[at for at in useful if a <= at < b] for a, b in zip([0, *ends], ends, strict=False)]
    yield from chief[:1]
    yield from (at for stream in streams for at in stream[-1:] + stream[:1])
    yield from [at for at in reversed(useful[-30:]) if _SUMMARY.search(lines[at])][:3]
    yield from chain(chief[:3], around(chief[:1]), chief)
    yield from (at for stream in streams for at in stream[:-4:-1] + stream[:3])
    yield from around(chief)
    yield from examples([at for at in useful if _WARNING.search(lines[at])])
    common = examples(useful)
    # Where most lines are of their own kind, as in source or prose, none is an example of others.
    yield from common if len(common) <= _EXAMPLES else common[: -_EXAMPLES // 4 : -1]
    yield from errors
    yield from common if len(common) * 4 < len(useful) else ()
    rest = [at for at in range(len(lines)) if at not in noise]
    inward = zip_longest(rest[::2], rest[1::2], reversed(rest))  # The head grows twice as fast.
    yield from (at for step in inward for at in step if at is not None)
