"""Gurobi's own IIS and ray, which cover what HiGHS cannot read."""

from collections.abc import Callable
from typing import Any

import gurobipy as gp
from gurobipy import GRB

from reloop.formulation import Formulation
from reloop.formulation.diagnosis import Conflict, describe_conflict, describe_ray
from reloop.runner.libraries.call import Diagnosis, SolveOptions

_IIS_FLAGS = ("IISConstr", "IISQConstr", "IISSOS", "IISGenConstr", "IISNLConstr")
"""In the order of `Formulation.constraints`."""


class GurobiDiagnosis(Diagnosis):
    """Works on a copy, as the program may change its model or dispose of it before it ends."""

    def __init__(self, formulation: Formulation, model: Any, optimize: Callable[[Any], None]) -> None:
        super().__init__(formulation)
        self._optimize = optimize
        self._environment = gp.Env(params={"OutputFlag": 0})
        self._model = model.copy(self._environment)
        self._model.resetParams()
        self._model.Params.OutputFlag = 0

    def status(self, options: SolveOptions) -> str:
        feasibility = self._model.copy()
        feasibility.NumObj = 0
        feasibility.update()
        feasibility.setObjective(0)
        statuses = {GRB.INFEASIBLE: "infeasible", GRB.INF_OR_UNBD: "infeasible", GRB.OPTIMAL: "unbounded"}
        return statuses.get(self._solved(feasibility, options).Status, "timeout")

    def explain(self, status: str, options: SolveOptions) -> str | None:
        try:
            if status == "infeasible":
                return describe_conflict(self.formulation, self._conflict(options))
            relaxed = self._model.relax()
            relaxed.Params.InfUnbdInfo, relaxed.Params.DualReductions = 1, 0
            return describe_ray(self.formulation, self._solved(relaxed, options).getAttr("UnbdRay"))
        except (gp.GurobiError, AttributeError):  # without an IIS or a ray, the status still stands
            return None

    def _conflict(self, options: SolveOptions) -> Conflict:
        model = self._solved(self._model, options)
        model.computeIIS()
        flags = [flag for name in _IIS_FLAGS for flag in model.getAttr(name)]
        return Conflict(_set(flags), _set(model.getAttr("IISLB")), _set(model.getAttr("IISUB")))

    def _solved(self, model: Any, options: SolveOptions) -> Any:
        model.Params.Threads, model.Params.TimeLimit = options.threads, options.seconds
        self._optimize(model)
        return model


def _set(flags: list[int]) -> list[int]:
    return [position for position, flag in enumerate(flags) if flag]
