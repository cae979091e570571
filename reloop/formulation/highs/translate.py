"""A formulation as a matrix and logical rules. Each feature is translated exactly, or refused by name."""

import numpy as np

from reloop.formulation import Formulation, General, Row
from reloop.formulation.highs.matrix import Matrix, matrix_of
from reloop.formulation.highs.rules import Always, Either, Extreme, Indicator, Rule, Side, Term, Window, equal
from reloop.formulation.unsupported import Unsupported

_LARGEST_DENSE_HESSIAN = 2000


def translate(formulation: Formulation) -> tuple[Matrix, list[Rule]]:
    """The rules start with one for each of `formulation.general`."""
    for part in formulation.objective_parts:
        if part.kind != "quadratic":
            raise Unsupported(f"{part.kind} objectives")
    matrix = matrix_of(formulation)
    rules = [_rule(constraint) for constraint in formulation.general]
    rules += _open_semi_continuous(formulation, matrix)
    if matrix.hessian is not None:
        if matrix.integer.any() or rules:
            raise Unsupported("a quadratic objective with integer variables or general constraints")
        _require_convex(matrix)
    return matrix, rules


def _require_convex(matrix: Matrix) -> None:
    used = np.unique(matrix.hessian.indices)
    curvature = matrix.sense * matrix.hessian[used][:, used]
    if (2 * curvature.diagonal() >= np.asarray(abs(curvature).sum(axis=1)).ravel()).all():
        return
    if len(used) > _LARGEST_DENSE_HESSIAN:
        raise Unsupported("a quadratic objective that is too large to prove convex")
    eigenvalues = np.linalg.eigvalsh(curvature.toarray())
    if eigenvalues[0] < -1e-12 * np.abs(eigenvalues).max():
        raise Unsupported("a non-convex quadratic objective")


def _open_semi_continuous(formulation: Formulation, matrix: Matrix) -> list[Rule]:
    """Widen each such variable's bounds to take in zero, and return the rules that close the gap."""
    rules: list[Rule] = []
    for column, variable in enumerate(formulation.variables):
        if variable.kind in ("semicontinuous", "semiinteger"):
            between = (Side({column: 1.0}, variable.upper), Side({column: -1.0}, -variable.lower))
            rules.append(Either("semi-continuous domains", (equal({column: 1.0}, 0.0), between)))
            matrix.lower[column], matrix.upper[column] = min(variable.lower, 0.0), max(variable.upper, 0.0)
    return rules


def _rule(constraint: General) -> Rule:
    kind, variables, row = constraint.kind, constraint.variables, constraint.row
    feature = f"{kind} constraints"
    if kind == "quadratic" and row and not any(constraint.numbers):  # linear terms summed as a quadratic
        return Always(feature, _sides(row))
    if kind == "indicator" and row:
        return Indicator(feature, variables[0], int(constraint.numbers[0]), _sides(row))
    if kind in ("sos1", "sos2"):
        return Window(feature, variables, int(kind[-1]))
    if kind not in ("abs", "max", "min", "or", "and"):
        raise Unsupported(feature)
    result, terms = variables[0], [Term(operand) for operand in variables[1:]]
    if kind == "abs":
        return Extreme(feature, result, 1, (*terms, Term(variables[1], -1.0)))
    is_logical = kind in ("or", "and")
    for constant in [float(kind == "and")] if is_logical else constraint.numbers:
        terms.append(Term(result, 0.0, constant))
    return Extreme(feature, result, 1 if kind in ("max", "or") else -1, tuple(terms), binary=is_logical)


def _sides(row: Row) -> tuple[Side, ...]:
    at_most, at_least = equal(row.terms, row.rhs)
    return {"<=": (at_most,), ">=": (at_least,), "==": (at_most, at_least)}[row.sense]
