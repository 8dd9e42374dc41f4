"""Why a turn stopped, in words for the user."""

from rift.runtime.events import TurnEnd

_STOPS = {
    "max_steps": "It reached the limit on steps. Raise --max-iterations, or go on with -c.",
    "loop": "The model kept repeating one call, so it was stopped.",
    "no_answer": "The model gave neither an answer nor a call that could be read.",
    "nothing_ran": "The model tried to act, but none of its calls could run.",
    "length": "The reply was cut at the model's limit.",
    "refused": "The model refused.",
    "cancelled": "Cancelled.",
}


def why_stopped(end: TurnEnd) -> str | None:
    """A sentence, or None if the turn completed."""
    if end.stop_reason == "completed":
        return end.detail
    return end.detail or _STOPS.get(end.stop_reason, f"The turn stopped: {end.stop_reason}.")
