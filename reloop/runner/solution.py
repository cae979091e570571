"""Reads a solved model's result."""

import itertools
import math
from typing import Any

from gurobipy import GRB

_ZERO = 1e-9
_FRACTIONAL = 1e-5
_EXAMPLES = 30


def read(model: Any, most_values: int) -> dict[str, Any]:
    names = {getattr(GRB.Status, name): name.lower() for name in dir(GRB.Status) if name.isupper()}
    status = names.get(model.Status, "no_solution")
    objective = _number(model, "ObjVal") if model.SolCount else None
    if objective is None and status == "time_limit":
        return {"status": "timeout", "evidence": "The solver found no solution within the time limit."}
    if objective is None:
        return {"status": "no_solution", "evidence": f"The solver stopped without a solution: {status}."}
    result = {"status": status, "solver_objective": objective, "bound": _number(model, "ObjBound")}
    return {**result, **_values(model, most_values)} if most_values else result


def _number(model: Any, attribute: str) -> float | None:
    value = getattr(model, attribute, None)
    return value + 0.0 if value is not None and math.isfinite(value) and abs(value) < GRB.INFINITY else None


def _values(model: Any, most: int) -> dict[str, Any]:
    variables = model.getVars()
    values = model.getAttr("X", variables)
    nonzero = [(variable, x) for variable, x in zip(variables, values, strict=True) if abs(x) > _ZERO]
    fractional = (
        (variable.VarName, x)
        for variable, x in nonzero
        if abs(x - round(x)) > _FRACTIONAL and variable.VType == GRB.CONTINUOUS
    )
    named: dict[str, float] = {}
    for variable, x in nonzero[:most]:
        name = variable.VarName
        named[f"{name}#{variable.index}" if name in named else name] = x
    return {
        "values": named,
        "nonzeros": len(nonzero),
        "fractional": dict(itertools.islice(fractional, _EXAMPLES)),
    }


def make_integer(model: Any) -> None:
    """Restrict the continuous decisions to whole numbers."""
    model.update()
    for variable in model.getVars():
        if variable.VType == GRB.CONTINUOUS and not _is_total(model, variable):
            variable.VType = GRB.INTEGER
    model.update()


def _is_total(model: Any, variable: Any) -> bool:
    """A variable that one equation defines, such as a total cost, is no decision."""
    column = model.getCol(variable)
    return bool(column.size() == 1 and column.getConstr(0).Sense == GRB.EQUAL)
