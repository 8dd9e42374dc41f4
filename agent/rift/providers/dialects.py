"""How one service departs from plain chat completions: known by its name, or from its refusal."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from urllib.parse import urlsplit

from rift.errors import ProviderError
from rift.messages import Json
from rift.providers.base import Endpoint

THINKING_FIELDS = frozenset({"reasoning_effort", "thinking", "chat_template_kwargs", "reasoning"})
SAMPLING_FIELDS = frozenset(
    {"temperature", "top_p", "top_k", "min_p", "seed", "random_seed"}
    | {"repeat_penalty", "repetition_penalty", "presence_penalty", "frequency_penalty"}
)
_OPTIONAL_FIELDS = (
    THINKING_FIELDS | SAMPLING_FIELDS | {"stream_options", "response_format", "include"}
)
_LOCAL_FIELDS = frozenset({"chat_template_kwargs", "repeat_penalty"})
_MISTRAL_MODELS = re.compile(r"(?i)(?:mis|mix|pix|devs|codes|minis|magis)tral")
_NO_TOOLS = re.compile(
    r"enable-auto-tool-choice|does not support (?:tools|function)|tools param requires"
    r"|support tool use|tool (?:use|calling)\W* is not (?:supported|enabled)"
    r"|tools are not supported|roles must alternate|only user and assistant roles"
)
_NO_SYSTEM = re.compile(
    r"system role not supported|not support 'system'|developer instruction is not enabled"
    r"|only user(?:,| and) assistant|roles must alternate"
)


@dataclass(frozen=True)
class Dialect:
    dropped: frozenset[str] = frozenset()  # Fields of the body.
    uses_responses: bool = False
    lacks_responses: bool = False
    without_effort: bool = False  # Tools work only with `reasoning_effort: "none"`.
    completion_tokens: bool = False  # Its name for `max_tokens`.
    random_seed: bool = False  # Its name for `seed`.
    omits_reasoning: bool = False  # It refuses `reasoning_content`.
    requires_reasoning: bool = False  # It wants that with each call, even if it is empty.
    portable_ids: bool = False
    bare_calls: bool = False
    requires_signatures: bool = False
    marks_cache: bool = False
    tools_as_text: bool = False
    system_in_prompt: bool = False

    def dropping(self, fields: frozenset[str]) -> "Dialect":
        return replace(self, dropped=self.dropped | fields)


def expected(endpoint: Endpoint, model: str) -> Dialect:
    """By the provider's name as well as its address, which may be a proxy's."""
    names = {*re.split(r"[^a-z]+", endpoint.name.lower()), _domain(endpoint.url)}
    dialect = Dialect(
        uses_responses=endpoint.protocol == "responses",
        portable_ids="mistral" in names or bool(_MISTRAL_MODELS.search(model)),
        requires_reasoning="deepseek" in names,
    )
    if "openrouter" in names:
        is_claude = model.lstrip("~").startswith("anthropic/")
        return replace(dialect, marks_cache=is_claude).dropping(_LOCAL_FIELDS)
    if "mistral" in names:
        dialect = replace(dialect, omits_reasoning=True, random_seed=True)
        return dialect.dropping(_LOCAL_FIELDS | {"stream_options"})
    if names & {"groq", "cerebras"}:
        return replace(dialect, omits_reasoning=True).dropping(_LOCAL_FIELDS)
    if "openai" in (endpoint.name, _domain(endpoint.url)):
        return replace(dialect, completion_tokens=True).dropping(_LOCAL_FIELDS)
    return dialect


def _domain(url: str) -> str:
    """`groq` for `https://api.groq.com/openai/v1`."""
    labels = (urlsplit(url).hostname or "").split(".")
    return labels[-2] if len(labels) > 1 else ""


def repairs(dialect: Dialect, body: Json, error: ProviderError) -> Iterator[Dialect]:
    """What might get a refused body accepted, the likeliest first."""
    said = (error.body or str(error))[:2000].lower()
    if dialect.uses_responses and error.status in (404, 405, 501):
        chat = replace(dialect, uses_responses=False, lacks_responses=True)
        yield replace(chat, without_effort="tools" in body)
        return
    if "v1/responses" in said or "responses api" in said:
        yield replace(dialect, uses_responses=not dialect.lacks_responses)
    if "reasoning_content" in said:
        if re.search(r"missing|must be passed", said):
            yield replace(dialect, requires_reasoning=True)
        else:
            yield replace(dialect, omits_reasoning=True)
    elif "reasoning" in said and "tools" in said and not dialect.uses_responses:
        yield replace(dialect, without_effort=True)
    if re.search(r"length (?:of )?9|tool call id|tool_calls\[\d+\]\.id", said):
        yield replace(dialect, portable_ids=True)
    if "content or tool_calls" in said:  # Mistral's older tokenizers take only one of the two.
        yield replace(dialect, bare_calls=True)
    if "thought_signature" in said:
        yield replace(dialect, requires_signatures=True)
    if "cache_control" in said:
        yield replace(dialect, marks_cache=False)
    if _NO_TOOLS.search(said):
        yield replace(dialect, tools_as_text=True)
    if _NO_SYSTEM.search(said):
        yield replace(dialect, system_in_prompt=True)
    if error.status in (400, 422):
        yield from _field_repairs(dialect, body, said)


def _field_repairs(dialect: Dialect, body: Json, said: str) -> Iterator[Dialect]:
    named = frozenset(body) & frozenset(re.findall(r"\w+", said))
    if "max_tokens" in named:
        yield replace(dialect, completion_tokens=True)
    if "reasoning" in named and "summar" in said:  # Only verified organisations get summaries.
        yield dialect.dropping(frozenset({"summary"}))
    if "encrypted content" in said or "encrypted_content" in said:
        yield dialect.dropping(frozenset({"include"}))
    yield dialect.dropping(named & _OPTIONAL_FIELDS)
    # Many servers refuse a thinking option without naming it.
    yield dialect.dropping(frozenset(body) & THINKING_FIELDS)
