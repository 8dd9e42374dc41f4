"""`sift json`. Values stay text throughout, so numbers and strings keep their spelling."""

import json
import re
from collections.abc import Iterable, Sequence
from difflib import get_close_matches

from sift.codecs import frame, json_text
from sift.views import ViewError

_POINTER = re.compile(r"(?:/(?:[^/~]|~[01])*+)*+")  # RFC 6901
_INDEX = re.compile(r"0|[1-9][0-9]{0,17}")
_KINDS = {"{": "an object", "[": "an array", '"': "a string", "n": "null"}
_KINDS |= dict.fromkeys("tf", "a boolean")


def select(
    text: str, pointer: str, fields: Sequence[str], limit: int | None
) -> tuple[str, str | None]:
    """The chosen part, minified, and what was omitted."""
    if not _POINTER.fullmatch(pointer):
        raise ViewError(
            f"bad pointer {_quoted(pointer)}: start it with /, and write ~ as ~0 and / as ~1"
        )
    value = _follow(json_text.minified(text), pointer)
    omitted = [f"everything outside {_quoted(pointer)}"] if pointer else []
    is_array = value[0] == "["
    if limit is not None and not is_array:
        raise ViewError(f"--limit needs an array, but {_place(pointer)} is {_kind(value)}")
    items = json_text.parts(value) if is_array else [value]
    if limit is not None and limit < len(items):
        omitted.append(f"the last {len(items) - limit} of {len(items)} items")
        del items[limit:]
    others: set[str] = set()
    for at, item in enumerate(items if fields else ()):
        items[at] = _with_fields(item, fields, f"{pointer}/{at}" if is_array else pointer, others)
    if others:
        omitted.append(f"the field{'s' if len(others) > 1 else ''} {_listed(sorted(others))}")
    return frame.array(items) if is_array else items[0], "; ".join(omitted) or None


def _follow(value: str, pointer: str) -> str:
    here = ""
    for step in pointer.split("/")[1:]:
        name = step.replace("~1", "/").replace("~0", "~")
        if value[0] == "{":
            members = _members(value)
            if name not in members:
                raise ViewError(f"bad pointer: {_missing(name, members, here)}")
            value = members[name][1]
        else:
            items = json_text.parts(value) if value[0] == "[" else []
            if not _INDEX.fullmatch(name) or int(name) >= len(items):
                kind = f"{_kind(value)} of length {len(items)}" if value[0] == "[" else _kind(value)
                raise ViewError(f"bad pointer: {_place(here)} is {kind}, with no {_quoted(name)}")
            value = items[int(name)]
        here += f"/{step}"
    return value


def _with_fields(value: str, fields: Sequence[str], here: str, others: set[str]) -> str:
    if value[0] != "{":
        raise ViewError(f"--field needs an object, but {_place(here)} is {_kind(value)}")
    members = _members(value)
    for name in fields:
        if name not in members:
            raise ViewError(_missing(name, members, here))
    kept = [members.pop(name) for name in dict.fromkeys(fields)]
    others.update(members)
    return json_text.object_of([key for key, _ in kept], [member for _, member in kept])


def _members(value: str) -> dict[str, tuple[str, str]]:
    """Each name, with its key and value as spelled."""
    found = json_text.parts(value)
    return {json.loads(pair[0]): pair for pair in zip(found[::2], found[1::2], strict=True)}


def _missing(name: str, names: Iterable[str], here: str) -> str:
    present = list(names)
    close = get_close_matches(name, present[:1000], n=1)
    hint = f"did you mean {_quoted(close[0])}?" if close else f"it has {_listed(present) or 'none'}"
    return f"{_place(here)} has no field {_quoted(name)}; {hint}"


def _kind(value: str) -> str:
    return _KINDS.get(value[0], "a number")


def _place(pointer: str) -> str:
    return _quoted(pointer) if pointer else "the document"


def _listed(names: list[str]) -> str:
    more = f" and {len(names) - 8} more" if len(names) > 8 else ""
    return ", ".join(map(_quoted, names[:8])) + more


def _quoted(name: str) -> str:
    return json.dumps(name[:80], ensure_ascii=not name.isprintable())
