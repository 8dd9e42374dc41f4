"""shellcheck: findings under their lines, each file and message once, with no arrows or links."""

import re

from sift.presenters import Output
from sift.presenters.grammars import report

_REPEATED = re.compile(r"^(?:In (.+) line (\d+):\n|[ \t]*\^-*\^? (SC\d+)( .*)$)", re.MULTILINE)


def present(output: Output) -> list[str]:
    output.decline_for("--format", "-f")
    streams = report.drop(
        output.streams,
        r"^\n{1,3}(?=In .+ line \d+:\n|Did you mean: ?\n|For more information:\n)",
        r"^For more information:\n(?=  https://www\.shellcheck)",
        r"^  https://www\.shellcheck\.net/wiki/SC\d+ -- .*\n",
    )
    messages: dict[str, str] = {}
    file = ""

    def once(match: re.Match[str]) -> str:
        nonlocal file
        path, line, code, message = match.groups()
        if path:
            heading, file = f"{path}:\n" * (path != file), path
            return f"{heading}{line}: "
        is_repeat, messages[code] = messages.get(code) == message, message
        return f"{code} again" if is_repeat else f"{code}{message}"

    streams = [_REPEATED.sub(once, text) for text in streams]
    return report.replace(streams, r"^Did you mean: ?\n", "Did you mean: ")
