"""For `sift doctor`: load the Hermes plugin as Hermes would, and send it one result."""

import json
import runpy
import sys
from types import SimpleNamespace
from typing import Any

if __name__ == "__main__":
    call = json.load(sys.stdin)
    hooks: dict[str, Any] = {}
    runpy.run_path(sys.argv[1])["register"](SimpleNamespace(register_hook=hooks.__setitem__))
    print(hooks["transform_terminal_output"](call["command"], call["text"], 0))
