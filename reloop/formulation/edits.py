"""Formulations made from others."""

from collections import defaultdict
from dataclasses import replace

from reloop.formulation import Formulation, Row


def in_whole_units(formulation: Formulation) -> Formulation:
    """With its continuous decisions made integer. A total that one equation defines is no decision."""
    rows_of: dict[int, list[Row]] = defaultdict(list)
    for row in formulation.rows:
        for column in row.terms:
            rows_of[column].append(row)
    variables = []
    for column, variable in enumerate(formulation.variables):
        is_total = [row.sense for row in rows_of[column]] == ["=="]
        is_decision = variable.kind == "continuous" and not is_total
        variables.append(variable._replace(kind="integer") if is_decision else variable)
    return replace(formulation, variables=tuple(variables))


def in_fractions(formulation: Formulation, binaries_too: bool = False) -> Formulation:
    kinds = ("integer", "binary") if binaries_too else ("integer",)
    variables = [v._replace(kind="continuous") if v.kind in kinds else v for v in formulation.variables]
    return replace(formulation, variables=tuple(variables))
