"""Hands a model to Gurobi or to HiGHS, within the execution's time."""

import time
from typing import Any

import gurobipy as gp

from .refusals import TOO_LARGE

_MARGIN = 0.08
"""The share of the time kept back, so that a program can still print its incumbent."""


class Solver:
    def __init__(self, job: dict[str, Any]) -> None:
        self.used: str | None = None
        self.calls = 0
        self._job = job
        self._gurobi = gp.Model.optimize
        self._deadline = time.monotonic() + job["timeout"] * (1 - _MARGIN)

    @property
    def seconds_left(self) -> float:
        return max(float(self._deadline) - time.monotonic(), 0.05)

    def optimize(self, model: Any, callback: Any = None, **options: Any) -> None:
        self.calls += 1
        for name, key in (("Threads", "threads"), ("Seed", "seed")):
            if model.getParamInfo(name)[2] == 0 != self._job[key]:
                model.setParam(name, self._job[key])
        if self._job["solver"] == "highs" or not self._with_gurobi(model, callback, options):
            from . import highs  # with NumPy and SciPy, which most small programs never need

            self.used = "highs"
            highs.optimize(model, callback, time_limit=self.seconds_left)

    def _with_gurobi(self, model: Any, callback: Any, options: dict[str, Any]) -> bool:
        self.used = "gurobi"
        own_limit = model.Params.TimeLimit
        model.Params.TimeLimit = min(own_limit, self.seconds_left)
        try:
            self._gurobi(model, callback, **options)
        except gp.GurobiError as error:
            if error.errno == TOO_LARGE and self._job["solver"] == "auto":
                model.Params.TimeLimit = own_limit
                return False
            raise
        return True
