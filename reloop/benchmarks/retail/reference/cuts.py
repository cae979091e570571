"""Inequalities that every integer plan already obeys. They tighten bounds and change no optimum."""

import math

import gurobipy as gp

from reloop.benchmarks.retail.mechanisms import Data
from reloop.benchmarks.retail.reference.model import Variables, demand, redirected_from, redirected_to


def add_cuts(model: gp.Model, data: Data, v: Variables) -> None:
    rules = data["constraints"]
    if rules["moq"] > 0:
        _count_orders(model, data, v)
    supplied = {j for _, j in v.routes}
    for p, s, t in v.cells:
        if s in supplied or data["return_rate"][p]:
            continue  # Stock can reach this shelf without an order.
        if v.placed:
            _limit_sales_by_order(model, data, v, p, s, t)
        if rules["pack_size"] > 1:
            _round_up_to_packs(model, data, v, p, s, t)


def _count_orders(model: gp.Model, data: Data, v: Variables) -> None:
    """Only so many minimum orders fit into a period's supply."""
    for p in v.products:
        for t, supply in enumerate(data["production_cap"][p][data["lead_time"][p] :], 1):
            most = math.floor(supply / data["constraints"]["moq"] + 1e-6)
            model.addConstr(gp.quicksum(v.placed[p, s, t] for s in v.locations) <= most)


def _round_up_to_packs(model: gp.Model, data: Data, v: Variables, p: str, s: str, first: int) -> None:
    """A run of periods needs one more whole pack, or else other cover for its odd units."""
    size = data["constraints"]["pack_size"]
    cover = gp.quicksum(v.stock[p, s, first, a] for a in v.lives[p][:-1])
    packs, needed = gp.LinExpr(), 0.0
    for t in v.periods[first - 1 :][: data["shelf_life"][p]]:
        needed += demand(data, p, s, t)
        cover += v.lost[p, s, t] + redirected_from(v, p, s, t)
        if t > data["lead_time"][p]:
            packs += v.order[p, s, t - data["lead_time"][p]] / size
        whole, odd = divmod(needed, size)
        model.addConstr(cover >= odd * (whole + 1 - packs))


def _limit_sales_by_order(model: gp.Model, data: Data, v: Variables, p: str, s: str, t: int) -> None:
    """A lot serves at most a period's demand, and only if it was ordered: the lot-sizing cut."""
    others = sum(demand(data, f, s, t) for f, g in v.substitutes if g == p)
    as_substitute = gp.LinExpr()
    for life in v.lives[p]:
        ordered = t - (data["shelf_life"][p] - life) - data["lead_time"][p]
        if ordered < 1:
            continue
        placed = v.placed[p, s, ordered]
        limit = demand(data, p, s, t) * placed
        if others:
            extra = model.addVar()
            model.addConstr(extra <= others * placed)
            as_substitute += extra
            limit += extra
        model.addConstr(v.sales[p, s, t, life] <= limit)
    if others:
        model.addConstr(as_substitute <= redirected_to(v, p, s, t))
