"""Solve an unchanged gurobipy model with HiGHS, through Gurobi's public interface alone."""

import math
import time
from typing import Any

from .engine import Solution, read_limits
from .features import read_formulation
from .linearise import solve_formulation
from .patch import remember
from .results import Results
from .unsupported import Unsupported

__all__ = ["Solution", "Unsupported", "optimize", "solve"]


def solve(model: Any, *, time_limit: float | None = None) -> Solution:
    """Solve `model` and leave gurobipy as it is. `time_limit` caps the model's own TimeLimit."""
    limits = read_limits(model, time_limit)
    return solve_formulation(read_formulation(model), limits)


def optimize(model: Any, callback: Any = None, *, time_limit: float | None = None) -> None:
    """Stand in for `Model.optimize`: afterwards the model, its variables and its rows give HiGHS's results.

    A later `computeIIS` has what is left of `time_limit`.
    """
    if callback is not None:
        raise Unsupported("callbacks (lazy constraints, cuts or monitoring)")
    started = time.monotonic()
    limits = read_limits(model, time_limit)
    formulation = read_formulation(model)
    model.reset()
    solution = solve_formulation(formulation, limits)
    deadline = math.inf if time_limit is None else started + time_limit
    remember(model, Results(model, formulation, solution, time.monotonic() - started, deadline))
