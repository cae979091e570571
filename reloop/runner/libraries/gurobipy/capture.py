"""Reads a gurobipy model as a formulation, through Gurobi's public interface alone."""

import math
import sys
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import gurobipy as gp
from gurobipy import GRB

from reloop.formulation import Formulation, General, Kind, Lines, Row, Sense, Variable
from reloop.runner.origins import Origins

_WORTH_SCIPY = 200_000
"""With fewer coefficients, reading row by row is quicker than importing SciPy."""
_KINDS: dict[str, Kind] = {
    "C": "continuous",
    "I": "integer",
    "B": "binary",
    "S": "semicontinuous",
    "N": "semiinteger",
}
_SENSES: dict[str, Sense] = {"<": "<=", ">": ">=", "=": "=="}
_GENERAL = {getattr(GRB, name): name.split("_")[1].lower() for name in dir(GRB) if "GENCONSTR_" in name}
_GETTERS = {
    name.removeprefix("getGenConstr").lower(): name for name in dir(gp.Model) if "getGenConstr" in name
}


def capture(model: Any, origins: Origins | None = None, has_callback: bool = False) -> Formulation:
    model.update()
    lines = origins.lines() if origins else {}
    general = [_general(model, part)._replace(lines=lines.get(id(part), ())) for part in general_of(model)]
    return Formulation(
        variables_of(model, lines),
        _rows(model, lines),
        model.ModelSense == GRB.MAXIMIZE,
        model.ObjCon,
        tuple(general),
        tuple(_objective_parts(model)),
        origins.objective_line if origins else None,
        has_callback,
    )


def general_of(model: Any) -> list[Any]:
    """In the order of `Formulation.general`."""
    return [*model.getQConstrs(), *model.getSOSs(), *model.getGenConstrs(), *model.getNLConstrs()]


def variables_of(model: Any, lines: dict[int, Lines]) -> tuple[Variable, ...]:
    members, variables = model.getVars(), []
    columns = [model.getAttr(name, members) for name in ("VarName", "VType", "LB", "UB", "Obj")]
    for member, name, kind, lower, upper, cost in zip(members, *columns, strict=True):
        lower, upper = -math.inf if lower <= -1e20 else lower, math.inf if upper >= 1e20 else upper
        variables.append(Variable(name, _KINDS[kind], lower, upper, cost, lines.get(id(member), ())))
    return tuple(variables)


def _rows(model: Any, lines: dict[int, Lines]) -> tuple[Row, ...]:
    members, rows = model.getConstrs(), []
    columns = [model.getAttr(name, members) for name in ("ConstrName", "Sense", "RHS")]
    for member, terms, name, sense, rhs in zip(members, _matrix(model), *columns, strict=True):
        rows.append(Row(name, terms, _SENSES[sense], rhs, lines.get(id(member), ())))
    return tuple(rows)


def _matrix(model: Any) -> list[dict[int, float]]:
    if model.NumNZs < (1000 if "scipy.sparse" in sys.modules else _WORTH_SCIPY):
        return [_terms(model.getRow(row)) for row in model.getConstrs()]
    matrix = model.getA()
    columns, factors = matrix.indices.tolist(), matrix.data.tolist()
    return [dict(zip(columns[a:b], factors[a:b], strict=True)) for a, b in pairwise(matrix.indptr.tolist())]


def _terms(expression: Any) -> dict[int, float]:
    terms: dict[int, float] = {}
    for factor, variable in expression.linTerms():
        if factor:
            terms[variable.index] = terms.get(variable.index, 0.0) + factor
    return terms


def _row(expression: Any, sense: str, rhs: float) -> Row:
    return Row("", _terms(expression), _SENSES[sense], rhs - expression.getConstant())


def _general(model: Any, part: Any) -> General:
    if isinstance(part, gp.QConstr):
        left = model.getQCRow(part)
        linear = _row(left.getLinExpr(), part.QCSense, part.QCRHS)
        return _flat(part.QCName, "quadratic", list(left.quadTerms()))._replace(row=linear)
    if isinstance(part, gp.SOS):
        width, members, weights = model.getSOS(part)
        ordered = sorted(zip(weights, [member.index for member in members], strict=True))
        return General("", f"sos{width}", tuple(column for _, column in ordered))
    if isinstance(part, gp.NLConstr):
        return _flat(
            part.NLCName, "nonlinear", [model.getNLConstrLHSAdv(part), part.NLCRHS, ord(part.NLCSense)]
        )
    name, kind = part.GenConstrName, _GENERAL[part.GenConstrType]
    contents = getattr(model, _GETTERS["nladv" if kind == "nl" else kind])(part)
    if kind == "indicator":
        switch, value, *implied = contents
        return General(name, kind, (switch.index,), (float(value),), _row(*implied))
    if kind in ("max", "min") and abs(contents[-1]) >= 1e20:  # it has no constant
        contents = contents[:-1]
    return _flat(name, "nonlinear" if kind == "nl" else kind, contents)


def _objective_parts(model: Any) -> Iterator[General]:
    if model.IsMultiObj:
        chosen = model.Params.ObjNumber
        for index in range(model.NumObj):
            model.Params.ObjNumber = index
            yield _flat("", "multiple", [model.getObjective(index), model.ObjNWeight, model.ObjNPriority])
        model.Params.ObjNumber = chosen
    elif model.NumQNZs:
        yield _flat("", "quadratic", list(model.getObjective().quadTerms()))
    if model.NumPWLObjVars:
        for variable in model.getVars():
            if points := model.getPWLObj(variable):
                yield _flat("", "piecewise-linear", [variable, points])
    if model.getNLObj() is not None:
        yield _flat("", "nonlinear", model.getNLObjAdv())


def _flat(name: str, kind: str, contents: Any) -> General:
    atoms = list(_atoms(contents))
    variables = tuple(atom.index for atom in atoms if isinstance(atom, gp.Var))
    return General(
        name, kind, variables, tuple(float(atom) for atom in atoms if not isinstance(atom, gp.Var))
    )


def _atoms(value: Any) -> Iterator[Any]:
    if isinstance(value, gp.QuadExpr):
        value = [list(value.quadTerms()), value.getLinExpr()]
    elif isinstance(value, gp.LinExpr):
        value = [list(value.linTerms()), value.getConstant()]
    if isinstance(value, list | tuple):
        for part in value:
            yield from _atoms(part)
    else:
        yield value
