"""Tool calls and thinking that a model wrote as text, in the syntax of its family."""

import ast
import json
import re
import warnings
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress

from rift.messages import Json

Call = tuple[str, Json]
MAX_TEXT = 1 << 20
_MAX_TRIES = 64  # Of one form, in one reply. Each may read to the end of the text.
_JSON = json.JSONDecoder(strict=False)
_NAME = r"([\w.-]{1,80})"
# What is left around a call once it has been taken out.
_WRAPPING = re.compile(
    r"</?tool_calls?>|</function>|<\|(?:python_tag|python_end|call|eom_id|tool_call\w*|end)\|>"
    r"|<\|start\|>assistant|</?｜[^<>]{0,40}>|<tool_call\|>|```\w*\s*```"
)
_GEMMA = re.compile(r'<\|"\|>(.*?)<\|"\|>|(\w+)(?=\s*:)', re.DOTALL)


def _named(value: object) -> list[Call]:
    """From `{"name": ..., "arguments": ...}`, or a list of those."""
    calls = []
    for each in value if isinstance(value, list) else [value]:
        each = each.get("function", each) if isinstance(each, dict) else None
        if not isinstance(each, dict) or not isinstance(each.get("name"), str):
            raise ValueError("not a call")
        given = next(
            (each[key] for key in ("arguments", "parameters", "args") if key in each), None
        )
        if given is None and len(each) > 1:
            raise ValueError("some other object with a name")
        calls.append(
            (each["name"], _object(json.loads(given) if isinstance(given, str) else given))
        )
    return calls


def _object(value: object) -> Json:
    if not isinstance(value, dict | None):
        raise ValueError("not an object")
    return value or {}


def _json_after(found: re.Match[str]) -> tuple[list[Call], int]:
    value, end = _JSON.raw_decode(found.string, found.end())
    return [(found[1], _object(value))] if found.lastindex else _named(value), end


def _tagged(pattern: str) -> Callable[[re.Match[str]], tuple[list[Call], int]]:
    """Each value stays text, which the tool's schema then gives its type."""
    return lambda found: ([(found[1], dict(re.findall(pattern, found[2], re.DOTALL)))], found.end())


def _gemma(found: re.Match[str]) -> tuple[list[Call], int]:
    text = _GEMMA.sub(lambda part: json.dumps(part[2] or part[1]), found[2])
    return [(found[1], _object(json.loads(text)))], found.end()


def _python(found: re.Match[str]) -> tuple[list[Call], int]:
    with warnings.catch_warnings(action="ignore"):
        tree = ast.parse(found[1].strip(), mode="eval").body
    calls = []
    for node in tree.elts if isinstance(tree, ast.List) else [tree]:
        if not isinstance(node, ast.Call) or node.args:
            raise ValueError("not a call with named arguments")
        given = {str(word.arg): ast.literal_eval(word.value) for word in node.keywords}
        calls.append((ast.unparse(node.func), json.loads(json.dumps(given))))
    return calls, found.end()


_Form = tuple[str, Callable[[re.Match[str]], tuple[list[Call], int]]]
_TAGGED: list[_Form] = [
    (r"(?:<tool_call>|<\|python_tag\|>|\[TOOL_CALLS\])\s*(?=[\[{])", _json_after),
    (rf"<function={_NAME}>\s*(?={{)", _json_after),
    (rf"\[TOOL_CALLS\]{_NAME}\[ARGS\]\s*", _json_after),
    (rf"<\|channel\|>commentary to={_NAME}.{{0,40}}?<\|message\|>\s*", _json_after),
    (rf"<｜tool▁call▁begin｜>{_NAME}<｜tool▁sep｜>\s*", _json_after),
    (rf"<\|tool_call_begin\|>\s*{_NAME}:\d+\s*<\|tool_call_argument_begin\|>\s*", _json_after),
    (
        rf"<function={_NAME}>\s*((?:<parameter=.*?)?)</function>",
        _tagged(r"<parameter=([\w-]+)>\n?(.*?)\n?</parameter>"),
    ),
    (
        rf"<tool_call>{_NAME}\s*((?:<arg_key>.*?)?)</tool_call>",
        _tagged(r"<arg_key>([\w-]+)</arg_key>\s*<arg_value>(.*?)</arg_value>"),
    ),
    (
        rf'<｜DSML｜invoke name="{_NAME}">(.*?)</｜DSML｜invoke>',
        _tagged(r'<｜DSML｜parameter name="([\w-]+)"[^>]*>(.*?)</｜DSML｜parameter>'),
    ),
    (rf"<\|tool_call>call:{_NAME}({{.*?}})<tool_call\|>", _gemma),
    (r"<\|python_start\|>(.*?)<\|python_end\|>", _python),
    (r"```tool_code\n(.*?)```", _python),
]
_UNTAGGED: list[_Form] = [
    (r'(?m:^)[ \t]{0,40}(?=(?:\[\s{0,40})?\{\s{0,40}"(?:name|type|function)")', _json_after),
    (r"\A\s*(\[\w+\(.*\)\])\s*\Z", _python),
]


def _scan(text: str, forms: list[_Form]) -> Iterator[tuple[int, int, list[Call]]]:
    starts = [
        (found, read)
        for pattern, read in forms
        for found, _ in zip(re.finditer(pattern, text, re.DOTALL), range(_MAX_TRIES), strict=False)
    ]
    done = 0
    for found, read in sorted(starts, key=lambda pair: pair[0].start()):
        is_quoted = text[found.start() - 1 : found.start()] == "`"
        if found.start() >= done and not is_quoted:
            with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                calls, done = read(found)
                yield found.start(), done, calls


def _is_example(text: str, start: int, end: int) -> bool:
    """In a code fence, with prose after it."""
    return text.count("```", 0, start) % 2 == 1 and bool(text[end:].partition("```")[2].strip())


def calls_in(text: str, known: Callable[[str], object]) -> tuple[str, list[Call]]:
    """The rest of the text, and the calls.

    Without tags, a call must have a known name and end the reply. Otherwise it is an example.
    """
    if len(text) > MAX_TEXT or text.count("<") > 20_000:
        return text, []
    spans = [span for span in _scan(text, _TAGGED) if not _is_example(text, *span[:2])]
    if not spans:
        spans = [span for span in _scan(text, _UNTAGGED) if all(known(name) for name, _ in span[2])]
        if spans and text[spans[-1][1] :].strip(" \n`"):
            spans = []
    if not (calls := [call for _, _, found in spans for call in found]):
        return text, []
    edges = [0, *(edge for start, end, _ in spans for edge in (start, end)), len(text)]
    rest = "".join(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
    return _WRAPPING.sub("", rest).strip(), calls


def looks_like_call(text: str, names: Collection[str]) -> bool:
    """Whether a reply in which no call could be read was meant as one."""
    opening = re.search(r"(?<!`)(?:<tool_call>|<function=|\[TOOL_CALLS\]|<\|tool_call)", text)
    is_meant = opening and not _is_example(text, *opening.span())
    return bool(is_meant) and any(name in text for name in names)


def split_thinking(text: str) -> tuple[str, str]:
    """The thinking, and the rest."""
    thought, tag, rest = text.partition("</think>")
    if tag and thought.lstrip().startswith("<think>"):
        return thought.replace("<think>", "", 1).strip(), rest.lstrip()
    return "", text
