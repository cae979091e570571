"""What a model holds besides linear rows: each feature is read as a rule, or refused by name."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from gurobipy import GRB

from .matrix import Matrix, read_matrix
from .rules import Always, Either, Extreme, Indicator, Rule, Side, Term, Window, equal
from .unsupported import Unsupported

_LARGEST_DENSE_HESSIAN = 2000


@dataclass(frozen=True)
class Formulation:
    matrix: Matrix
    general: tuple[Rule, ...] = ()
    """One rule for each general constraint, in the model's order."""
    sets: tuple[Rule, ...] = ()
    """One for each SOS constraint."""
    domains: tuple[Rule, ...] = ()
    """One for each semi-continuous or semi-integer variable."""
    quadratic: tuple[Rule, ...] = ()
    """One for each quadratic constraint. Only those with no quadratic term get this far."""

    @property
    def rules(self) -> tuple[Rule, ...]:
        return self.general + self.sets + self.domains + self.quadratic


def read_formulation(model: Any) -> Formulation:
    model.update()
    _refuse_what_has_no_translation(model)
    quadratic = tuple(_linear_after_all(model, constraint) for constraint in model.getQConstrs())
    matrix = read_matrix(model)
    domains = _open_semi_continuous(model, matrix)
    general = tuple(_general(model, constraint) for constraint in model.getGenConstrs())
    if matrix.hessian is not None:
        _require_convex(matrix, model.IsMIP)
    sets = tuple(_sos(model, sos) for sos in model.getSOSs())
    return Formulation(matrix, general, sets, domains, quadratic)


def _refuse_what_has_no_translation(model: Any) -> None:
    present = {
        "duals of quadratic constraints (QCPDual)": model.NumQConstrs and model.Params.QCPDual,
        "nonlinear constraints": model.NumNLConstrs,
        "multiple objectives (setObjectiveN)": model.IsMultiObj,
        "piecewise-linear objectives (setPWLObj)": model.NumPWLObjVars,
        "multiple scenarios (NumScenarios)": model.NumScenarios,
        "solution pools (PoolSearchMode)": model.IsMIP and model.Params.PoolSearchMode,
        "the Cutoff parameter": abs(model.Params.Cutoff) < GRB.INFINITY,
        "nonlinear objectives (setNLObj)": model.getNLObj() is not None,
    }
    if features := [feature for feature, count in present.items() if count]:
        raise Unsupported(" or ".join(features))


def _require_convex(matrix: Matrix, mixed: bool) -> None:
    if mixed:
        raise Unsupported("a quadratic objective with integer variables or general constraints")
    used = np.unique(matrix.hessian.indices)
    curvature = matrix.sense * matrix.hessian[used][:, used]
    if (2 * curvature.diagonal() >= np.asarray(abs(curvature).sum(axis=1)).ravel()).all():
        return
    if len(used) > _LARGEST_DENSE_HESSIAN:
        raise Unsupported("a quadratic objective that is too large to prove convex")
    eigenvalues = np.linalg.eigvalsh(curvature.toarray())
    if eigenvalues[0] < -1e-12 * np.abs(eigenvalues).max():
        raise Unsupported("a non-convex quadratic objective")


def _open_semi_continuous(model: Any, matrix: Matrix) -> tuple[Rule, ...]:
    """Widen each such variable's bounds to take in zero, and return the rules that close the gap."""
    rules = []
    for column in np.flatnonzero(np.isin(model.getAttr("VType"), (GRB.SEMICONT, GRB.SEMIINT))).tolist():
        lower, upper = matrix.lower[column], matrix.upper[column]
        between = (Side({column: 1.0}, upper), Side({column: -1.0}, -lower))
        rules.append(Either("a semi-continuous variable", (equal({column: 1.0}, 0.0), between)))
        matrix.lower[column], matrix.upper[column] = min(lower, 0.0), max(upper, 0.0)
    return tuple(rules)


def _linear_after_all(model: Any, constraint: Any) -> Rule:
    """Programs often add up linear terms in a `QuadExpr`, and Gurobi then files the row as quadratic."""
    row = model.getQCRow(constraint)
    if any(weight for weight, _, _ in row.quadTerms()):
        raise Unsupported("quadratic constraints")
    return Always("a quadratic constraint", _sides(row.getLinExpr(), constraint.QCSense, constraint.QCRHS))


def _sides(expression: Any, sense: str, right: float) -> tuple[Side, ...]:
    weights: dict[int, float] = {}
    for weight, variable in expression.linTerms():
        weights[variable.index] = weights.get(variable.index, 0.0) + weight
    at_most, at_least = equal(weights, right - expression.getConstant())
    return {GRB.LESS_EQUAL: (at_most,), GRB.GREATER_EQUAL: (at_least,)}.get(sense, (at_most, at_least))


def _general(model: Any, constraint: Any) -> Rule:
    kind = constraint.GenConstrType
    name = next(name for name in dir(GRB) if name.startswith("GENCONSTR_") and getattr(GRB, name) == kind)
    feature = f"a general constraint of type {name.removeprefix('GENCONSTR_')}"
    if kind == GRB.GENCONSTR_INDICATOR:
        switch, value, expression, sense, right = model.getGenConstrIndicator(constraint)
        return Indicator(feature, switch.index, int(value), _sides(expression, sense, right))
    if kind == GRB.GENCONSTR_ABS:
        result, operand = model.getGenConstrAbs(constraint)
        return Extreme(feature, result.index, 1, (Term(operand.index), Term(operand.index, -1.0)))
    if kind in (GRB.GENCONSTR_MAX, GRB.GENCONSTR_MIN):
        largest = kind == GRB.GENCONSTR_MAX
        result, operands, constant = (model.getGenConstrMax if largest else model.getGenConstrMin)(constraint)
        terms = [Term(operand.index) for operand in operands]
        if abs(constant) < 1e20:
            terms.append(Term(result.index, 0.0, constant))
        return Extreme(feature, result.index, 1 if largest else -1, tuple(terms))
    if kind in (GRB.GENCONSTR_OR, GRB.GENCONSTR_AND):
        largest = kind == GRB.GENCONSTR_OR
        result, operands = (model.getGenConstrOr if largest else model.getGenConstrAnd)(constraint)
        terms = [*(Term(operand.index) for operand in operands), Term(result.index, 0.0, float(not largest))]
        return Extreme(feature, result.index, 1 if largest else -1, tuple(terms), binary=True)
    raise Unsupported(feature)


def _sos(model: Any, sos: Any) -> Rule:
    """Everything outside one window of one or two neighbours is zero."""
    width, variables, weights = model.getSOS(sos)
    columns = [column for _, column in sorted(zip(weights, (v.index for v in variables), strict=True))]
    return Window(f"an SOS{width} constraint", tuple(columns), width)
