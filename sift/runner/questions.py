"""Tell whether held output may end in a question, which its reader must see in order to answer."""

_TEST_MARKS = ".EFSXsx*"  # What test runners print for each test, all on one line.
_ASKS = ("[y/n", "(y/n", "yes/no", "press any key", "press enter", "press return")


def may_ask(tail: bytes) -> bool:
    """Whether a command that has fallen silent after these bytes may be waiting for an answer."""
    text = tail.decode(errors="replace")
    line = text.rstrip().rpartition("\n")[2].rpartition("\r")[2]
    if line.endswith(("?", ":")) or any(words in line.lower() for words in _ASKS):
        return True
    unfinished = text.rpartition("\n")[2]
    return bool(unfinished) and not _is_progress(unfinished)


def _is_progress(line: str) -> bool:
    """Whether this unfinished line is a runner's, waiting for a slow test or step.

    Flushing there would cut the report in two, and neither half would agree with the totals.
    """
    if "\x1b" in line:
        import re

        line = re.sub(r"\x1b\[[0-9;?]*[A-Za-z]", "", line)
    words = line.split()
    if not words or line.endswith("\r"):
        return True
    is_marks = not words[-1].strip(_TEST_MARKS)
    if len(words) == 1 and is_marks:  # unittest, rspec, mocha
        return True
    if "::" in words[0]:  # pytest -v
        return line.endswith(" ")
    if words[0].endswith(".py"):  # pytest
        return len(words) == 1 or (len(words) == 2 and is_marks)
    # cargo test, unittest -v and pytest's collection
    names_a_test = words[0].startswith(("test", "collecting")) or line.endswith(") ... ")
    return names_a_test and line.endswith(" ... ")
