"""The shell prefix of Claude Code: test, build and lint commands, before the host cuts them.

The prefix asks first, with `claude-shell SCRIPT`, so that a broken sift cannot stop a command. Then
`claude-shell SCRIPT SHELL...` runs the script.
"""

import os
import re

from sift import cuts, pipeline, shell
from sift.origins import origin_of
from sift.state import config
from sift_hooks.hosts import claude

_EVAL = re.compile(r"(?s)(?:^|&& )eval ('.*')(?: \\?< /dev/null)? && pwd -P >\| [^\n]+\Z")


def origin_for(line: str) -> pipeline.Origin | None:
    """None for a line that is left to the mod, which need not hold its output back."""
    origin = origin_of({"command": line, "tool": "Bash", "source": claude.SOURCE})
    origin.host_cut = cuts.claude
    is_ours = origin.route.finite and not pipeline.bypass(origin, config.load_or_off())
    return origin if is_ours else None


def main(words: list[str]) -> int:
    script, *interpreter = words or [""]
    quoted = _EVAL.search(script)
    parsed = shell.parse(f": {quoted[1]}") if quoted else None
    origin = origin_for(parsed[0][0][1]) if parsed else None
    if not interpreter:
        os.write(1, b"yes" * bool(origin))
        return 0
    from sift import runner

    return runner.run([*interpreter, script], raw=not origin, origin=origin)
