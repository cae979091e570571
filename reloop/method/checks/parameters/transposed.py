"""A square table whose rows are read as its columns. One that is not square fails by itself."""

import re
from collections.abc import Iterator, Sequence

from reloop.method.checks.parameters.usage import Usage
from reloop.method.checks.pricing import Priced, Remedy
from reloop.method.checks.structure import Solved
from reloop.method.checks.wording import lines_reached, reached
from reloop.method.findings import Finding
from reloop.method.program import Program
from reloop.method.program.indexing import Lookup, list_words, lookups, stated_axes
from reloop.method.program.numbers import Number
from reloop.method.program.parameters import Parameter


def mirrored(parameter: Parameter) -> dict[Number, float]:
    """The values that transpose it. Empty unless it is square and that changes something."""
    cells = {}
    for number in parameter.numbers:
        indices = [key for depth, key in enumerate(number.place) if depth in parameter.axes]
        keys = ",".join(map(str, indices)).split(",")
        if len(keys) != 2:
            return {}
        cells[keys[0], keys[1]] = number
    if {row for row, _ in cells} != {column for _, column in cells}:
        return {}
    if any((column, row) not in cells for row, column in cells):
        return {}
    values = {number: cells[column, row].value for (row, column), number in cells.items()}
    return values if any(number.value != value for number, value in values.items()) else {}


def transposed_tables(program: Program, solved: Solved, usages: Sequence[Usage]) -> Iterator[Priced]:
    for usage in usages:
        parameter, change = usage.parameter, usage.change
        values = mirrored(parameter)
        if not values or not change or not change.changed:
            continue
        found = lookups(program.script, parameter, solved.outline)
        reasons = [_reason(program, parameter, lookup) for lookup in found]
        # One lookup the right way round shows that the author knows the layout, as in `d[i][j] + d[j][i]`.
        if not reasons or None in reasons:
            continue
        evidence = f"{parameter} is used transposed in {reached(solved.outline, change)}: {reasons[0]}."
        lines = lines_reached(solved.outline, change) or (found[0].line,)
        remedy = Remedy("With its rows and columns exchanged", program.probe(values))
        yield Priced(Finding("warning", "transposed", evidence, parameter.path, lines), [remedy])


def _reason(program: Program, parameter: Parameter, lookup: Lookup) -> str | None:
    rows, columns = stated_axes(program, parameter)
    first, second = lookup.sets
    if first != second and (rows or columns):
        right = len(rows & first - second) + len(columns & second - first)
        wrong = len(rows & second - first) + len(columns & first - second)
        if wrong > right:
            word = min((rows & second - first) or (columns & first - second))
            side = "rows" if rows & second - first else "columns"
            other = "columns" if side == "rows" else "rows"
            return f'going by the word "{word}", its {side} are what `{lookup.text}` takes its {other} for'
        if right:
            return None
        lists = list_words(program.script)
        if rows & lists and first & lists and rows.isdisjoint(first) and not second:
            word, other = min(rows & lists), min(first & lists)
            return f'its rows go by the word "{word}", but `{lookup.text}` runs over "{other}" with them'
    is_declared = re.search(
        r"(?i)transpos|\[(to|dest\w*|j)\]\s*\[(from|orig\w*|i)\]|rows?\W+(are\W+)?(to|dest)", parameter.remark
    )
    if lookup.crossed and not is_declared:
        return (
            f"`{lookup.text}` has its indices in the opposite order to `{lookup.crossed}`, which it goes with"
        )
    return None
