"""What real hosts sent and saved. `tests/live/record.py` makes these."""

import gzip
import json
from pathlib import Path

from tests.support import FIXTURES


def recording(name, root):
    """With its scratch folder moved to `root`, and the files that the host saved put back."""
    text = gzip.decompress((FIXTURES / "hosts" / f"{name}.json.gz").read_bytes()).decode()
    found = json.loads(text.replace("/scratch", root.as_posix()))
    for path, content in found["files"].items():
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        Path(path).write_bytes(content.encode())
    return found


def strings(value):
    """Every string in a JSON value, as one text."""
    if isinstance(value, dict | list):
        return "\n".join(map(strings, value.values() if isinstance(value, dict) else value))
    return value if isinstance(value, str) else ""
