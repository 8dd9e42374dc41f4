"""Aligned tables: padding goes, and a column with one value is stated once."""

Cells = list[str]


def render(heads: Cells, rows: list[Cells | str]) -> str:
    """A string is a line that is no row, and keeps its place."""
    found = [row for row in rows if not isinstance(row, str)]
    columns = list(zip(*found, strict=True))
    constant = [at for at, column in enumerate(columns) if len(found) > 3 and len(set(column)) == 1]
    if len(constant) == len(heads):
        constant = []
    kept = [at for at in range(len(heads)) if at not in constant]
    # A space separates the cells unless that would be ambiguous; the last cell may have any text.
    inner = [row[at] for row in (heads, *found) for at in kept[:-1]]
    separator = " " if all(cell and " " not in cell for cell in inner) else "|"
    if separator == "|" and any("|" in cell for cell in inner):
        separator = "\t"
    shared = ", ".join(f"{heads[at]}={found[0][at]}" for at in constant)
    lines = [
        row if isinstance(row, str) else separator.join([row[at] for at in kept]).rstrip(" ") + "\n"
        for row in (heads, *rows)
    ]
    return (f"[in every row: {shared}]\n" if shared else "") + "".join(lines)


def cut_at(line: str, starts: list[int], gap: int) -> Cells | None:
    """The cells of a line whose columns start at these places, if it really has gaps there."""
    if any(line[start - gap : start].strip() for start in starts[1:]):
        return None
    if len(line) <= starts[1] + 1 or not line.endswith("\n"):
        return None
    return [line[a:b].strip() for a, b in zip(starts, [*starts[1:], None], strict=True)]
