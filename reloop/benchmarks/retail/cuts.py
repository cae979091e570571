"""Inequalities that every integer plan already obeys. They tighten bounds and change no optimum."""

import gurobipy as gp

from reloop.benchmarks.retail.mechanisms import Data
from reloop.benchmarks.retail.model import Plan, demand, redirected_to


def add_cuts(model: gp.Model, data: Data, plan: Plan) -> None:
    if not plan.placed:
        return
    supplied = {j for _, j in plan.lanes}
    for p, s, t in plan.cells:
        # Returns and transshipments put stock on the shelf without an order.
        if s not in supplied and not data["return_rate"][p]:
            _limit_sales_by_order(model, data, plan, p, s, t)


def _limit_sales_by_order(model: gp.Model, data: Data, plan: Plan, p: str, s: str, t: int) -> None:
    """A lot serves at most a period's demand, and only if it was ordered: the lot-sizing cut."""
    others = sum(demand(data, f, s, t) for f, g in plan.substitutes if g == p)
    as_substitute = gp.LinExpr()
    for life in plan.lives[p]:
        ordered = t - (data["shelf_life"][p] - life) - data["lead_time"][p]
        if ordered < 1:
            continue
        placed = plan.placed[p, s, ordered]
        limit = demand(data, p, s, t) * placed
        if others:
            extra = model.addVar()
            model.addConstr(extra <= others * placed)
            as_substitute += extra
            limit += extra
        model.addConstr(plan.sales[p, s, t, life] <= limit)
    if others:
        model.addConstr(as_substitute <= redirected_to(plan, p, s, t))
