"""Estimated cost, from US dollars for each million tokens."""

import re
from dataclasses import replace

from rift.messages import Json, Usage

# Anthropic's list prices in December 2026: input, output, and a cache read's share of input.
_CLAUDE = {
    "fable-5-1": (10, 50, 0.025),
    "fable-5": (10, 50, 0.1),
    "opus-5-5": (4, 20, 0.05),
    **dict.fromkeys(("opus-5", "opus-4-8", "opus-4-7", "opus-4-6", "opus-4-5"), (5, 25, 0.1)),
    **dict.fromkeys(("opus-4-1", "opus-4"), (15, 75, 0.1)),
    "sonnet-5-5": (2, 10, 0.05),
    "sonnet-5": (2, 10, 0.1),
    **dict.fromkeys(("sonnet-4-6", "sonnet-4-5", "sonnet-4"), (3, 15, 0.1)),
    "haiku-4-5": (1, 5, 0.1),
}


def priced(usage: Usage, model: str, pricing: dict[str, Json]) -> Usage:
    """The longest key of `pricing` that is in the model's name wins."""
    claude = re.search(r"claude-(.+?)(?:-\d{8})?$", model.replace(".", "-"))
    if keys := [key for key in pricing if key.lower() in model.lower()]:
        rates = pricing[max(keys, key=len)]
    elif claude and claude[1] in _CLAUDE:
        read, written, share = _CLAUDE[claude[1]]
        rates = {"input": read, "output": written}
        rates |= {"cache_read": read * share, "cache_write": read * 1.25}
    else:
        return usage
    fresh = usage.input_tokens - usage.cache_read_tokens - usage.cache_write_tokens
    cost = fresh * rates["input"] + usage.output_tokens * rates["output"]
    rates = dict.fromkeys(("cache_read", "cache_write"), rates["input"]) | rates
    cost += usage.cache_read_tokens * rates["cache_read"]
    cost += usage.cache_write_tokens * rates["cache_write"]
    return replace(usage, cost=cost / 1e6)
