"""Reads a coptpy model as a formulation. COPT itself turns `max`, `abs` and the like into indicators."""

import re
from collections.abc import Iterator
from typing import Any

from coptpy import COPT

from reloop.formulation import Formulation, General, Lines, Row, Sense, Variable
from reloop.runner.libraries.common import between, named, opaque, quadratic, summed, variable
from reloop.runner.origins import Origins

_SENSES: dict[str, Sense] = {"L": "<=", "G": ">=", "E": "=="}
_AUTOMATIC = r"[CR]?\([\d,]+\)"
_COUNTS = ("Cols", "Rows", "QConstrs", "Indicators", "Soss", "NLConstrs")
_UNREAD = ("Cones", "ExpCones", "AffineCones", "PsdConstrs", "LmiConstrs")


def count(model: Any) -> list[int]:
    return [model.getAttr(name) for name in _COUNTS]


def capture(model: Any, lines: list[list[Lines]], origins: Origins, relaxed: bool) -> Formulation:
    rows = []
    for position, row in enumerate(model.getConstrs()):
        name = named(row.name, "R", position, _AUTOMATIC)
        rows += between(name, _terms(model.getRow(row)), row.lb, row.ub, lines[1][position])
    general = []
    for read, made in zip((_quadratic, _indicators, _sets, _nonlinear), lines[2:], strict=True):
        if made:
            general += [part._replace(lines=at) for part, at in zip(read(model), made, strict=True)]
    for kind in _UNREAD:
        if model.getAttr(kind):
            general.append(opaque("", "conic", range(model.cols), (kind, model.getAttr(kind))))
    return Formulation(
        tuple(_variables(model, lines[0], relaxed)),
        tuple(rows),
        model.objsense == COPT.MAXIMIZE,
        model.objconst,
        tuple(general),
        tuple(_objective_parts(model)),
        origins.objective_line,
    )


def _variables(model: Any, lines: list[Lines], relaxed: bool) -> Iterator[Variable]:
    for column, v in enumerate(model.getVars()):
        whole = v.vtype != COPT.CONTINUOUS and not relaxed
        yield variable(named(v.name, "C", column, _AUTOMATIC), whole, v.lb, v.ub, v.obj, lines[column])


def _terms(expression: Any) -> dict[int, float]:
    return summed((expression.getVar(i).index, expression.getCoeff(i)) for i in range(expression.getSize()))


def _products(expression: Any) -> list[tuple[int, int, float]]:
    return [
        (expression.getVar1(i).index, expression.getVar2(i).index, expression.getCoeff(i))
        for i in range(expression.getSize())
    ]


def _quadratic(model: Any) -> Iterator[General]:
    for part in model.getQConstrs():
        left = model.getQuadRow(part)
        row = Row(part.name, _terms(left.getLinExpr()), _SENSES[part.getSense()], part.getRhs())
        yield quadratic(_products(left), row)


def _indicators(model: Any) -> Iterator[General]:
    for part, rule in zip(model.getGenConstrs(), model.getGenConstrIndicators(), strict=True):
        left = rule.getExpr()
        row = Row("", _terms(left), _SENSES[rule.getSense()], 0.0 - left.getConstant())
        kind = "indicator" if rule.getIndType() == COPT.INDICATOR_IF else f"indicator{rule.getIndType()}"
        yield General(part.name, kind, (rule.getBinVar().index,), (float(rule.getBinVal()),), row)


def _sets(model: Any) -> Iterator[General]:
    for part in model.getSOSBuilders():
        ordered = sorted(zip(part.getWeights(), [v.index for v in part.getVars()], strict=True))
        yield General("", f"sos{part.getType()}", tuple(column for _, column in ordered))


def _nonlinear(model: Any) -> Iterator[General]:
    for part in model.getNlConstrs():
        yield _formula(part.name, model.getNlRow(part), part.lb, part.ub)


def _formula(name: str, expression: Any, *limits: float) -> General:
    """coptpy shows a formula only as text, in which a variable is `C(position)`."""
    postfix, linear = expression.represent().rpartition("POSTFIX")[2], _terms(expression.getLinExpr())
    columns = [*map(int, re.findall(r"C\((\d+)\)", postfix)), *linear]
    return opaque(name, "nonlinear", columns, (postfix, linear, limits))


def _objective_parts(model: Any) -> Iterator[General]:
    if model.multiobjs > 1:
        for index in range(model.multiobjs):
            terms = _terms(model.getObjectiveN(index))
            yield opaque("", "multiple", terms, terms)
    elif model.hasnlobj:
        yield _formula("", model.getObjective())
    elif model.hasqobj:
        yield quadratic(_products(model.getObjective()))
