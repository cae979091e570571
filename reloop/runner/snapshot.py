"""A built model as plain lists, which outlive the fork that built it."""

import base64
import hashlib
import marshal
import sys
from collections.abc import Iterator
from typing import Any, NamedTuple

import gurobipy as gp
from gurobipy import GRB

_WORTH_SCIPY = 200_000
"""With fewer coefficients, reading row by row is quicker than importing SciPy."""
_MARSHAL_VERSION = 2
"""The last in which equal values give equal bytes."""

Part = tuple[list[int], list[Any]]
"""Anything that is not linear: the variables in it, and its other contents."""


class Snapshot(NamedTuple):
    sense: int
    constant: float
    costs: list[float]
    lower: list[float]
    upper: list[float]
    types: list[str]
    senses: list[str]
    rhs: list[float]
    starts: list[int]
    columns: list[int]
    coefficients: list[float]
    other_rows: list[Part]
    other_objective: Part
    earlier: list[int]
    """Fingerprints of the models that the program solved before this one."""

    @classmethod
    def of(cls, model: Any, earlier: list[int]) -> "Snapshot":
        model.update()
        variables, rows = model.getVars(), model.getConstrs()
        costs, lower, upper, types = (model.getAttr(name, variables) for name in ("Obj", "LB", "UB", "VType"))
        senses, rhs = (model.getAttr(name, rows) for name in ("Sense", "RHS"))
        others = [_part(contents) for contents in _other_rows(model)]
        objective = _part(list(_other_objective(model)))
        linear = (costs, lower, upper, types, senses, rhs, *_matrix(model))
        return cls(model.ModelSense, model.ObjCon, *linear, others, objective, earlier)

    @classmethod
    def unpack(cls, packed: bytes) -> "Snapshot":
        return cls(*marshal.loads(base64.b64decode(packed)))

    def pack(self) -> bytes:
        return base64.b64encode(marshal.dumps(tuple(self)))

    def row(self, index: int) -> dict[int, float]:
        span = slice(self.starts[index], self.starts[index + 1])
        return dict(zip(self.columns[span], self.coefficients[span], strict=True))


def digest(value: Any) -> str:
    return hashlib.sha256(marshal.dumps(value, _MARSHAL_VERSION)).hexdigest()[:16]


def other_constraints(model: Any) -> list[Any]:
    """In the order of `Snapshot.other_rows`."""
    return [*model.getQConstrs(), *model.getSOSs(), *model.getGenConstrs()]


def _matrix(model: Any) -> tuple[list[int], list[int], list[float]]:
    if model.NumNZs >= (1000 if "scipy.sparse" in sys.modules else _WORTH_SCIPY):
        matrix = model.getA()
        matrix.sort_indices()
        return matrix.indptr.tolist(), matrix.indices.tolist(), matrix.data.tolist()
    starts, terms = [0], []
    for row in model.getConstrs():
        terms += sorted((variable.index, factor) for factor, variable in model.getRow(row).linTerms())
        starts.append(len(terms))
    return starts, [column for column, _ in terms], [factor for _, factor in terms]


def _other_rows(model: Any) -> Iterator[Any]:
    for row in model.getQConstrs():
        yield model.getQCRow(row), row.QCSense, row.QCRHS
    yield from map(model.getSOS, model.getSOSs())
    if model.NumGenConstrs:
        prefix = "getGenConstr"
        getters = {name[len(prefix) :].upper(): name for name in dir(gp.Model) if name.startswith(prefix)}
        kinds = {getattr(GRB, name): name.split("_")[1] for name in dir(GRB) if name.startswith("GENCONSTR_")}
        for row in model.getGenConstrs():
            kind = kinds[row.GenConstrType]
            yield kind, getattr(model, getters["NLADV" if kind == "NL" else kind])(row)


def _other_objective(model: Any) -> Iterator[Any]:
    if model.IsMultiObj:
        chosen = model.Params.ObjNumber
        for index in range(model.NumObj):
            model.Params.ObjNumber = index
            yield model.getObjective(index), model.ObjNWeight, model.ObjNPriority
        model.Params.ObjNumber = chosen
    elif model.NumQNZs:
        yield model.getObjective()
    if model.NumPWLObjVars:
        yield [(variable, points) for variable in model.getVars() if (points := model.getPWLObj(variable))]


def _part(contents: Any) -> Part:
    atoms = list(_atoms(contents))
    return [a.index for a in atoms if isinstance(a, gp.Var)], [a for a in atoms if not isinstance(a, gp.Var)]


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
