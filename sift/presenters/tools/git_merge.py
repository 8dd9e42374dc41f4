"""git pull, merge, rebase, commit, fetch and push: progress and stock hints go."""

import re

from sift.codecs.segments import split_after
from sift.presenters import Output
from sift.presenters.grammars import report, stat

_PROGRESS = (
    r"^(?:remote: )?(?:(?:Enumerating|Counting|Compressing|Writing|Receiving|Unpacking) objects: "
    r"|Resolving deltas: |Delta compression using |Total \d+ \(delta ).*\n"
)
_HINTS = (
    r"^hint: (?:Resolve all conflicts manually|\"git add/rm <conflicted_files>\""
    r"|You can instead skip this commit|To abort and get back|Disable this message with).*\n"
)


def present(output: Output) -> list[str]:
    output.decline_for("--porcelain")
    conflicted = set(re.findall(r"(?m)^CONFLICT .* Merge conflict in (.+)$", output.streams[0]))
    return [
        "".join(
            line
            for line in stat.shorten(split_after(text, "\n"))
            if not (line.startswith("Auto-merging ") and line[13:-1] in conflicted)
        )
        for text in report.drop(output.streams, _PROGRESS, _HINTS)
    ]
