"""A setting's new value in another unit, which a small model writes by habit: 25 MB as bytes."""

import math
import re

_SETTING = re.compile(
    r"(?m)([A-Za-z_][\w.-]*)[\"']?(?: *[=:] *| +)(\d[\d_]{0,20}(?: *\* *\d[\d_]{0,20})*)(?![\w.])"
)
_JUMP = 1000  # The step between most units.


def objection(old: str, new: str, request: str) -> str:
    """What to tell the model if a number has leapt, and the request did not give it. Else empty."""
    before = _settings(old)
    asked = re.findall(r"\d+", re.sub(r"[,_]", "", request))
    for name, value in _settings(new).items():
        was = before.get(name)
        if was and value >= was * _JUMP and str(value) not in asked:
            return f"{name} is {was} now. Give its new value in that same unit, as a plain number."
    return ""


def _settings(text: str) -> dict[str, int]:
    return {
        name: math.prod(int(factor) for factor in product.replace("_", "").split("*"))
        for name, product in _SETTING.findall(text)
    }
