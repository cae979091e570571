"""Explains a model that has no optimum: an IIS if it is infeasible, a ray if it is unbounded."""

import contextlib
from collections.abc import Callable, Iterator
from typing import Any

import gurobipy as gp
from gurobipy import GRB

from .origins import Origins, Site

Solve = Callable[[Any], None]

_MOST_LINES = 30
_MOST_TERMS = 8
_SENSES = {"<": "<=", ">": ">=", "=": "=="}


class Failed:
    """Works on a copy, as the program may change its model or dispose of it before it ends."""

    def __init__(self, model: Any, origins: Origins) -> None:
        self._status = "infeasible" if model.Status == GRB.INFEASIBLE else None
        self._sites = origins.sites(model.getConstrs())
        self._environment = gp.Env(params={"OutputFlag": 0})
        self._model = model.copy(self._environment)
        self._model.resetParams()
        self._model.Params.OutputFlag = 0

    def resolve(self, solve: Solve) -> str:
        """Even "unbounded" says only that there is a ray, not that there is a solution to start from."""
        if self._status is None:
            feasibility = self._model.copy()
            feasibility.NumObj = 0
            feasibility.update()
            feasibility.setObjective(0)
            solve(feasibility)
            verdicts = {GRB.INFEASIBLE: "infeasible", GRB.INF_OR_UNBD: "infeasible", GRB.OPTIMAL: "unbounded"}
            self._status = verdicts.get(feasibility.Status, "timeout")
        return self._status

    def explain(self, solve: Solve, seconds: float) -> str:
        if self._status == "timeout":
            return "The model is infeasible or unbounded, and time ran out before that was settled."
        lines: list[str] = []
        # Without an IIS or a ray, the status still stands.
        with contextlib.suppress(gp.GurobiError, AttributeError):
            lines = list(self._conflict(solve, seconds) if self._status == "infeasible" else self._ray(solve))
        if not lines:
            return f"The model is {self._status}."
        heading = {
            "infeasible": "The model is infeasible. These cannot all hold (an IIS):",
            "unbounded": "The model is unbounded. The objective improves for ever along this ray:",
        }[str(self._status)]
        more = [f"... and {len(lines) - _MOST_LINES} more"] if len(lines) > _MOST_LINES else []
        return "\n".join([heading, *(f"- {line}" for line in lines[:_MOST_LINES]), *more])

    def _conflict(self, solve: Solve, seconds: float) -> Iterator[str]:
        model = self._model
        model.Params.TimeLimit = seconds
        solve(model)
        model.computeIIS()
        for row, site in zip(model.getConstrs(), self._sites, strict=True):
            if row.IISConstr:
                yield _describe(model, row, site)
        yield from (row.QCName or "a quadratic constraint" for row in model.getQConstrs() if row.IISQConstr)
        for row in model.getGenConstrs():
            if row.IISGenConstr:
                yield row.GenConstrName or "a general constraint"
        for variable in model.getVars():
            if variable.IISLB:
                yield f"bound {variable.VarName} >= {variable.LB:g}"
            if variable.IISUB:
                yield f"bound {variable.VarName} <= {variable.UB:g}"

    def _ray(self, solve: Solve) -> Iterator[str]:
        relaxed = self._model.relax()
        relaxed.Params.InfUnbdInfo = 1
        relaxed.Params.DualReductions = 0
        solve(relaxed)
        for variable in relaxed.getVars():
            if abs(step := variable.UnbdRay) > 1e-9:
                yield f"{variable.VarName} {'grows' if step > 0 else 'falls'} without limit"


def _describe(model: Any, row: Any, site: Site) -> str:
    terms = [f"{factor:+g} {variable.VarName}" for factor, variable in model.getRow(row).linTerms()]
    left = " ".join(terms[:_MOST_TERMS] + ["..."] * (len(terms) > _MOST_TERMS)) or "0"
    where = f" (line {site[0]})" if site else ""
    return f"{row.ConstrName}{where}: {left} {_SENSES[row.Sense]} {row.RHS + 0.0:g}"
