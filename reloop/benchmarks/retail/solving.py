"""Solve the reference model. HiGHS does it, since few instances fit gurobipy's bundled licence."""

from collections.abc import Callable
from dataclasses import dataclass

import gurobipy as gp
from gurobipy import GRB

from reloop.benchmarks.retail.cuts import add_cuts
from reloop.benchmarks.retail.mechanisms import Data
from reloop.benchmarks.retail.model import Plan, build
from reloop.errors import SetupError
from reloop.runner import highs

SECONDS = 60.0


@dataclass(frozen=True)
class Optimum:
    status: str
    """`optimal`, to within the gap asked for, or `time_limit`."""
    objective: float | None
    bound: float | None
    """What the optimum is proven not to go below."""


def solve(
    data: Data,
    *,
    seconds: float = SECONDS,
    gap: float = 1e-4,
    extend: Callable[[gp.Model, Data, Plan], None] | None = None,
) -> Optimum:
    """`data` is valid, so ordering nothing is feasible and no plan costs less than 0."""
    try:
        # An environment of its own keeps the licence banner off standard output.
        with gp.Env(params={"OutputFlag": 0}) as env, gp.Model("retail", env) as model:
            plan = build(model, data)
            add_cuts(model, data, plan)
            if extend:
                extend(model, data, plan)
            model.Params.MIPGap = gap
            model.Params.Threads = 1
            solution = highs.solve(model, time_limit=seconds)
    except (gp.GurobiError, highs.Unsupported) as error:
        raise SetupError(f"could not build the retail reference model: {error}") from None
    if solution.status not in (GRB.OPTIMAL, GRB.TIME_LIMIT):
        raise SetupError("HiGHS could not solve the instance; its numbers may differ too widely in size")
    status = "optimal" if solution.status == GRB.OPTIMAL else "time_limit"
    if solution.objective is None:
        return Optimum(status, None, None)
    return Optimum(status, solution.objective, min(max(solution.bound or 0.0, 0.0), solution.objective))
