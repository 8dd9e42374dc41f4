"""Objects as one shape and a row each. In a shape, `_` stands for the row's next value."""

from graphlib import CycleError, TopologicalSorter
from itertools import pairwise

from sift.codecs import frame, json_text

RULES = "a row's values fill its shape's _ in turn; an empty value omits that key"


def tabulate(objects: list[str]) -> tuple[str, list[list[str]]] | None:
    """The shape, and a column of cells for each `_`, if the minified objects are alike enough."""
    if not all(item[0] == "{" for item in objects):
        return None
    records = [dict(zip(p[::2], p[1::2], strict=True)) for p in map(json_text.parts, objects)]
    keys = _merged_keys(records)
    if not keys or 2 * sum(map(len, records)) < len(keys) * len(records):
        return None
    shapes = []
    columns = []
    for key in keys:
        shape, more = _column([record.get(key, "") for record in records])
        shapes.append(shape)
        columns += more
    return json_text.object_of(keys, shapes), columns


def rows_of(columns: list[list[str]]) -> list[str]:
    return list(map(",".join, zip(*columns, strict=True)))


def _merged_keys(records: list[dict[str, str]]) -> list[str] | None:
    """One order of all keys that every record follows, if there is one."""
    orders = list(dict.fromkeys(map(tuple, records)))
    if len(orders) == 1:
        return list(orders[0])
    sorter = TopologicalSorter({key: () for order in orders for key in order})
    for before, after in dict.fromkeys(pair for order in orders for pair in pairwise(order)):
        sorter.add(after, before)
    try:
        return list(sorter.static_order())
    except CycleError:
        return None


def _column(cells: list[str]) -> tuple[str, list[list[str]]]:
    if len(cells) > 1 and len(set(cells)) == 1:
        return cells[0], []
    if all(cells) and (nested := tabulate(cells)):
        return nested
    if all(cell in ("", "[]") or cell.startswith("[{") for cell in cells):
        lists = [json_text.parts(cell) for cell in cells]
        items = [item for found in lists for item in found]
        if len(items) > 2 and (inner := tabulate(items)) and inner[1]:
            rows = iter(rows_of(inner[1]))
            packed = (frame.array(f"[{next(rows)}]" for _ in found) for found in lists)
            return f"[{inner[0]}]", [
                [cell and new for cell, new in zip(cells, packed, strict=True)]
            ]
    return "_", [cells]
