"""npm, pnpm and yarn: progress, appeals and notices go, and a report's prefix is given once."""

from sift.presenters import Output
from sift.presenters.grammars import prefixed, report

_PROGRESS = (
    r"^(?:Progress: resolved \d+, .+\d|\[\d/\d\] (?:Resolving|Fetching|Linking|Building|Validating)"
    r" [\w .]+\.\.\.|➤ YN0000: [┌└] .+|➤ YN0013: │ .+)\n"
)
_DECORATION = (
    r"^\d+ packages? (?:are|is) looking for funding\n",
    r"^  run `npm fund` for details\n",
    r"^npm notice(?: New \w+ version of npm .+| Changelog: .+| To update run: .+)?\n",
    r"^ *╭─+╮\n(?: *│ +│\n)? *│ +Update available! .+\n(?: *│.*│\n)* *╰─+╯\n",
    r"^info Visit https://\S+ for documentation about this command\.\n",
    r"^[+↓-]{2,}\n",
    r"(?<=eresolve-report\.txt\n)\n?npm \S+ A complete log of this run can be found in: .+\n",
)


def present(output: Output) -> list[str]:
    output.decline_for("--json", "--parseable")
    streams = report.drop(report.omit(output.streams, _PROGRESS, "progress line"), *_DECORATION)
    if "audit" not in output.argv:  # There a blank line parts the advisories.
        streams = report.drop(streams, r"^\n")
    return list(map(_shorten, streams))


def _shorten(text: str) -> str:
    text = prefixed.under_heading(text, "npm (?:warn|WARN) (?:deprecated|EBADENGINE)")
    text = prefixed.under_heading(text, "npm (?:error|ERR!|warn|WARN)")
    text = prefixed.join(text, "(?:[-+]|add|remove) ", r"[@\w]\S* \d\S*", separator=", ")
    if "\ninfo " in text:  # yarn lists what it added.
        text = prefixed.join(text.replace("\n└─ ", "\n├─ "), "├─ ", r"\S+@\S+")
    return text
