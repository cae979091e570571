"""HiGHS's answer under the names of Gurobi's attributes."""

import math
from dataclasses import replace
from functools import cached_property
from typing import Any

import gurobipy as gp
import numpy as np
from gurobipy import GRB

from .conflict import Conflict, find_conflict
from .engine import Solution, read_limits
from .features import Formulation
from .matrix import Floats
from .unsupported import Unsupported

_OWNED = {
    gp.Var: ("x", "xn", "poolnx", "rc", "unbdray", "iislb", "iisub"),
    gp.Constr: ("slack", "pi", "iisconstr"),
    gp.GenConstr: ("iisgenconstr",),
    gp.SOS: ("iissos",),
    gp.QConstr: ("qcslack", "iisqconstr"),
}
OWNERS = {name: kind for kind, names in _OWNED.items() for name in names}
"""Attributes with one value for each variable or constraint, in lower case."""

_RANGES = (f"sa{part}{end}" for part in ("obj", "lb", "ub", "rhs") for end in ("low", "up"))
LACKING = dict.fromkeys((*_RANGES, "vbasis", "cbasis", "kappa", "kappaexact"), GRB.OPTIMAL)
"""Attributes that Gurobi has for a linear model with this status. Reading one is no fault of the program."""
LACKING |= dict.fromkeys(("farkasdual", "farkasproof"), GRB.INFEASIBLE)


class Results:
    """Holds no reference to the model, so that the model can still be freed."""

    def __init__(
        self, model: Any, formulation: Formulation, solution: Solution, runtime: float, deadline: float
    ) -> None:
        self.formulation, self.solution, self.deadline = formulation, solution, deadline
        self.fingerprint = model.Fingerprint
        self.mixed = bool(model.IsMIP)
        self.members: dict[type, list[Any]] = {
            gp.Var: model.getVars(),
            gp.Constr: model.getConstrs(),
            gp.GenConstr: model.getGenConstrs(),
            gp.SOS: model.getSOSs(),
            gp.QConstr: model.getQConstrs(),
        }
        self.attributes = self._whole_model(runtime) | self._each_member(model)
        """What is missing here is left to Gurobi, which raises as it does for a model with no solution."""

    @cached_property
    def places(self) -> dict[int, int]:
        """By identity, because comparing two variables makes a constraint."""
        return {
            id(member): place for members in self.members.values() for place, member in enumerate(members)
        }

    def get(self, name: str) -> Any:
        """The value of a lower-case attribute (a list, for one of OWNERS), or None."""
        if not self.mixed and LACKING.get(name) == self.solution.status:
            raise Unsupported(f"the attribute {next(n for n in dir(GRB.Attr) if n.lower() == name)}")
        return self.attributes.get(name)

    def compute_iis(self, model: Any) -> None:
        if self.solution.objective is not None or self.solution.status == GRB.UNBOUNDED:
            raise gp.GurobiError(GRB.Error.IIS_NOT_INFEASIBLE, "Cannot compute IIS on a feasible model")
        if self.solution.status != GRB.INFEASIBLE:
            raise gp.GurobiError(GRB.Error.DATA_NOT_AVAILABLE, "Not proven infeasible within the time limit")
        if "iisminimal" in self.attributes:
            return
        limits = read_limits(model, None)
        limits = replace(limits, deadline=min(limits.deadline, self.deadline))
        binary = np.array(model.getAttr("VType"), dtype="U1") == GRB.BINARY
        self.attributes |= _conflict_attributes(find_conflict(self.formulation, binary, limits))

    def _whole_model(self, runtime: float) -> dict[str, Any]:
        solution = self.solution
        objective, bound = solution.objective, solution.bound
        if bound is None and self.mixed:
            hopeless = 1 if solution.status == GRB.INFEASIBLE else -1
            bound = hopeless * self.formulation.matrix.sense * math.inf
        return {
            "status": solution.status,
            "solcount": int(objective is not None),
            "runtime": runtime,
            "itercount": float(solution.iterations),
            "nodecount": float(solution.nodes),
            "objval": objective,
            "objbound": bound,
            "objboundc": bound,
            "mipgap": _gap(objective, bound) if self.mixed else None,
            "poolobjval": objective,
            "poolnobjval": objective,
            "poolobjbound": bound,
        } | ({} if solution.values is None else self._violations(solution.values))

    def _violations(self, values: Floats) -> dict[str, float]:
        matrix = self.formulation.matrix
        activity = matrix.rows @ values
        excesses = {
            "constrvio": np.maximum(matrix.row_lower - activity, activity - matrix.row_upper),
            "boundvio": np.maximum(matrix.lower - values, values - matrix.upper),
            "intvio": np.abs(values - np.round(values))[matrix.integer],
        }
        worst = {name: float(excess.max(initial=0.0)) for name, excess in excesses.items()}
        return worst | {"maxvio": max(worst.values())}

    def _each_member(self, model: Any) -> dict[str, Any]:
        solution, matrix = self.solution, self.formulation.matrix
        arrays = {"x": solution.values, "unbdray": solution.ray}
        if solution.values is not None:
            right = np.where(np.isfinite(matrix.row_lower), matrix.row_lower, matrix.row_upper)
            arrays["slack"] = right - matrix.rows @ solution.values
            arrays["qcslack"] = np.array([_slack(model, row, solution.values) for row in model.getQConstrs()])
        if not self.mixed:
            arrays |= {"pi": solution.duals, "rc": solution.reduced_costs}
        lists = {name: array.tolist() for name, array in arrays.items() if array is not None}
        return lists | dict.fromkeys(("xn", "poolnx"), lists.get("x"))


def _slack(model: Any, row: Any, values: Floats) -> float:
    terms = model.getQCRow(row).getLinExpr().linTerms()
    return float(row.QCRHS - sum(weight * values[variable.index] for weight, variable in terms))


def _gap(objective: float | None, bound: float | None) -> float:
    if objective is None or bound is None:
        return math.inf
    if objective == bound:
        return 0.0
    return abs(bound - objective) / abs(objective) if objective else math.inf


def _conflict_attributes(conflict: Conflict) -> dict[str, Any]:
    masks = {
        "iisconstr": conflict.rows,
        "iisgenconstr": conflict.general,
        "iissos": conflict.sets,
        "iisqconstr": conflict.quadratic,
        "iislb": conflict.lower,
        "iisub": conflict.upper,
    }
    flags = {name: mask.astype(int).tolist() for name, mask in masks.items()}
    return flags | {"iisminimal": int(conflict.minimal)}
