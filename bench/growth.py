"""How the presenters' time grows: ten times the input may take at most 15 times as long.

python bench/growth.py
"""

import sys
import time

from sift.presenters import Output, dispatch, routing

LIMIT = 15
SMALL = 2000
FAILURES = f"{' FAILURES ':=^80}\n{' test_a ':_^80}\n"
WARNINGS = f"{' warnings summary ':=^80}\n"
TOTALS = "1 failed in 0.10s\n"

# A command, then its output: a start, a row that repeats with its number, and an end.
SHAPES = {
    "a long message": ("pytest", f"{FAILURES}[\n", "    {},\n", f"]\n{TOTALS}"),
    "warnings with no place": ("pytest", WARNINGS, "tests/test_a.py::test_{}\n", TOTALS),
    "error lines": ("pytest", f"{FAILURES}>   f()\n", "E       row {}\n", f"E   end\n{TOTALS}"),
    "passing rows, cut": ("./check.sh", "", "test case_{} ... ok\n", ""),
    "findings": ("mypy", "", "a.py:{}: error: Name is not defined  [name-defined]\n", ""),
    "hits": ("grep -rn -C1 x src", "", "src/a.py:1{}:x = 1\n", ""),
    "frames": ("node a.js", "Error: no\n", "    at f{} (/app/node_modules/a.js:1:1)\n", ""),
    "cells": ("sqlite3 -table", "| id    | a |\n+-------+---+\n", "| {:<5} | x |\n", ""),
}


def seconds(line: str, text: str) -> float:
    route = routing.of_line(line)
    times = []
    for _ in range(5):
        start = time.process_time()
        dispatch.apply(route, Output(route.argv, [text], 1), [])
        times.append(time.process_time() - start)
    return min(times)


def main() -> int:
    worst = 0.0
    for name, (line, start, row, end) in SHAPES.items():
        small, large = (
            seconds(line, start + "".join(map(row.format, range(rows))) + end)
            for rows in (SMALL, 10 * SMALL)
        )
        worst = max(worst, large / small)
        print(f"{name:24}{large * 1000:7.1f} ms{large / small:6.1f} times")
    return int(worst > LIMIT)


if __name__ == "__main__":
    sys.exit(main())
