"""The routing table: which commands end on their own, and which presenter reads each."""

from sift.presenters.table import checks, queries

# A command, with its subcommand where it has one, and its presenter. These end on their own.
FINITE = checks.FINITE | queries.FINITE

# These may take long or ask a question, so they keep the 250 ms window.
OTHERS = checks.OTHERS | queries.OTHERS

# These print only their own messages. Test runners and builds may also print a program's log.
REPORTS = checks.REPORTS | queries.REPORTS

# Options that take a value and may come before the subcommand or target.
VALUE_OPTIONS = checks.VALUE_OPTIONS | queries.VALUE_OPTIONS

# These presenters have common marks. Loading one costs milliseconds, so a line must match first.
LINE_MARKS = {
    "diagnostics": r"^(?:\w:)?[^\s:(]++[:(]\d",
    "git-blame": r"^[\^*?]?[0-9a-f]{7}",
    "git-log": r"^(?:Author: |diff --git | \S[^|\n]*+\| ++[\dB])",
    "http": r"^HTTP/",
    "pytest": r"[a-z] in [\d.]++s| PASSED|%\]$|^=++ \w",
    "search": r"^(?:\w:)?[^\s:/\\]*+[/\\][^\s:]*+:\d++:",
    "sizes": r"^ *+\d++ total$",
}

ENDLESS_FLAGS = checks.ENDLESS_FLAGS
ENDLESS_TARGETS = checks.ENDLESS_TARGETS
ENDLESS_WORDS = checks.ENDLESS_WORDS
FINITE_TARGETS = checks.FINITE_TARGETS
MARKS = checks.MARKS | queries.MARKS
RUNS_OTHER_TOOLS = checks.RUNS_OTHER_TOOLS
SCRIPT_RUNNERS = checks.SCRIPT_RUNNERS
TASK_RUNNERS = checks.TASK_RUNNERS
TRACE_MARKS = checks.TRACE_MARKS
