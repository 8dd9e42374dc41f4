"""psql, sqlite3, mysql and duckdb tables: padding, rules and boxes go."""

import re

from sift.codecs.segments import split_after
from sift.presenters import Output
from sift.presenters.grammars import aligned
from sift.presenters.tools import columns

_TABLE = re.compile(
    r"^(?:[+┌][-+─┬]+[+┐]\n)?(?=.*[|│])(.*\n)([-+|├][-+|─┼]{3,}┤?)\n((?:(?=.*[|│]).*\n)*)"
    r"(?:[+└][-+─┴]+[+┘]\n)?",
    re.MULTILINE,
)


def present(output: Output) -> list[str]:
    output.decline_for("--csv", "-csv", "-json", "--html", "-html", "-markdown")
    if re.match(r".+\n-+(?: +-+)+ *\n", output.streams[0]):
        return columns.present(output)
    return [_TABLE.sub(_table, text) for text in output.streams]


def _table(table: re.Match[str]) -> str:
    bar = "│" if "│" in table[1] else "|"
    boxed = table[1].startswith(bar)

    def cells(line: str) -> list[str]:
        found = [cell.strip(" \n") for cell in line.split(bar)]
        return found[1:-1] if boxed and line.startswith(bar) else found

    heads, lines = cells(table[1]), split_after(table[3], "\n")
    if len(heads) != len(re.findall("[-─]+", table[2])):
        return table[0]
    rows = [row if len(row := cells(line)) == len(heads) else line for line in lines]
    return aligned.render(heads, rows)
