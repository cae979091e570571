"""Programs that give an answer without modelling anything. A policy in training finds these first."""

import math
from collections import defaultdict
from typing import Literal

from reloop.formulation import Formulation, Row
from reloop.runner.job import NO_OPTIMUM, Execution

Shortcut = Literal["printed", "stated"]


def shortcut(result: Execution) -> Shortcut | None:
    """It looks only at what the program did, and never at the label."""
    formulation, objective = result.formulation, result.solver_objective
    if objective is not None and result.prints_another_objective and not _close(result.objective, objective):
        return "printed"
    if formulation is None:
        return None
    if objective is None:
        everything = set(range(len(formulation.variables)))
        return "stated" if result.status in NO_OPTIMUM and not _links(formulation, everything) else None
    deciding = _deciding(formulation)
    if not _links(formulation, deciding) or _holds_only(objective, formulation, deciding):
        return "stated"
    return None


def _close(first: float | None, second: float) -> bool:
    """Whatever the sign, as some libraries can only minimise."""
    return first is not None and math.isclose(abs(first), abs(second), rel_tol=1e-5, abs_tol=1e-9)


def _touched(formulation: Formulation) -> list[set[int]]:
    """The variables of each constraint and each nonlinear part of the objective, less the fixed ones."""
    fixed = {column for column, v in enumerate(formulation.variables) if v.lower == v.upper}
    for row in formulation.rows:
        if row.sense == "==" and len(row.terms) == 1:
            fixed.update(row.terms)
    parts = [set(row.terms) for row in formulation.rows]
    parts += [set(part.touched) for part in formulation.general + formulation.objective_parts]
    return [part - fixed for part in parts]


def _deciding(formulation: Formulation) -> set[int]:
    """The variables of the objective, and all that a chain of constraints ties to them."""
    parts_of = defaultdict(list)
    for part in _touched(formulation):
        for column in part:
            parts_of[column].append(part)
    reached = formulation.in_objective
    waiting = list(reached)
    while waiting:
        for part in parts_of[waiting.pop()]:
            waiting += part - reached
            reached |= part
            part.clear()  # so that a long row is walked once
    return reached


def _links(formulation: Formulation, columns: set[int]) -> bool:
    """Whether any of these variables is traded off against another, or along a curve."""
    is_nonlinear = bool(formulation.objective_parts) or formulation.has_callback
    return is_nonlinear or any(len(part & columns) > 1 for part in _touched(formulation))


def _holds_only(objective: float, formulation: Formulation, columns: set[int]) -> bool:
    """Whether the optimum is written there, with no other number but 0 and 1."""
    numbers = [formulation.constant]
    for column in columns:
        variable = formulation.variables[column]
        numbers += [variable.lower, variable.upper, variable.cost]
    for constraint in formulation.constraints + formulation.objective_parts:
        if not isinstance(constraint, Row):
            if columns.intersection(constraint.touched):
                return False
        elif columns.intersection(constraint.terms):
            numbers += [constraint.rhs, *constraint.terms.values()]
    others = [number for number in numbers if abs(number) not in (0, 1, math.inf)]
    return bool(others) and all(_close(number, objective) for number in others)
