"""The retail reference model: perishable stock over products, locations and periods.

Periods count from 1, and so does remaining life. This file is also run as a program on its own,
so it imports nothing from the project, and it takes `data` on trust.
"""

from typing import Any

import gurobipy as gp
from gurobipy import GRB


class Plan:
    """The index sets and the decisions that every mechanism shares."""

    def __init__(self, model: gp.Model, data: dict[str, Any]) -> None:
        self.products = data["products"]
        self.locations = data["locations"]
        self.periods = range(1, data["periods"] + 1)
        self.lives = {p: range(1, data["shelf_life"][p] + 1) for p in self.products}
        self.substitutes = [tuple(edge) for edge in data["network"]["sub_edges"]]
        self.lanes = [tuple(edge) for edge in data["network"]["trans_edges"]]
        self.cells = [(p, s, t) for p in self.products for s in self.locations for t in self.periods]
        self.lots = [(p, s, t, a) for p, s, t in self.cells for a in self.lives[p]]

        self.order = model.addVars(self.cells, name="order")
        self.stock = model.addVars(self.lots, name="stock")
        self.sales = model.addVars(self.lots, name="sales")
        self.waste = model.addVars(self.cells, name="waste")
        self.lost = model.addVars(self.cells, name="lost")
        self.redirect = model.addVars(
            [(f, g, s, t) for f, g in self.substitutes for s in self.locations for t in self.periods],
            name="redirect",
        )
        self.ship = model.addVars(
            [(p, i, j, t) for p in self.products for i, j in self.lanes for t in self.periods], name="ship"
        )
        switched = data["constraints"]["moq"] > 0 or data["costs"]["fixed_order"] > 0
        self.placed = model.addVars(self.cells if switched else [], vtype=GRB.BINARY, name="placed")
        packed = data["constraints"]["pack_size"] > 1
        self.packs = model.addVars(self.cells if packed else [], vtype=GRB.INTEGER, name="packs")


def demand(data: dict[str, Any], p: str, s: str, t: int) -> Any:
    return data["demand_curve"][p][t - 1] * data["demand_share"][s]


def arrivals(data: dict[str, Any], plan: Plan, p: str, s: str, t: int) -> Any:
    ordered = t - data["lead_time"][p]
    return plan.order[p, s, ordered] if ordered >= 1 else 0


def sold(plan: Plan, p: str, s: str, t: int) -> gp.LinExpr:
    return gp.quicksum(plan.sales[p, s, t, a] for a in plan.lives[p])


def returns(data: dict[str, Any], plan: Plan, p: str, s: str, t: int) -> Any:
    rate = data["return_rate"][p]
    return rate * sold(plan, p, s, t - 1) if rate and t > 1 else 0


def net_shipments(plan: Plan, p: str, s: str, t: int) -> gp.LinExpr:
    received = gp.quicksum(plan.ship[p, i, j, t] for i, j in plan.lanes if j == s)
    sent = gp.quicksum(plan.ship[p, i, j, t] for i, j in plan.lanes if i == s)
    return received - sent


def redirected_to(plan: Plan, p: str, s: str, t: int) -> gp.LinExpr:
    return gp.quicksum(plan.redirect[f, g, s, t] for f, g in plan.substitutes if g == p)


def redirected_from(plan: Plan, p: str, s: str, t: int) -> gp.LinExpr:
    return gp.quicksum(plan.redirect[f, g, s, t] for f, g in plan.substitutes if f == p)


def add_inflow(model: gp.Model, data: dict[str, Any], plan: Plan) -> None:
    model.addConstrs(
        (plan.stock[p, s, t, a] == 0 for p, s, t, a in plan.lots if t == 1 and a < data["shelf_life"][p]),
        name="no_opening_stock",
    )
    model.addConstrs(
        (
            plan.stock[p, s, t, data["shelf_life"][p]]
            == arrivals(data, plan, p, s, t) + net_shipments(plan, p, s, t) + returns(data, plan, p, s, t)
            for p, s, t in plan.cells
        ),
        name="fresh_stock",
    )


def add_ageing(model: gp.Model, data: dict[str, Any], plan: Plan) -> None:
    model.addConstrs(
        (
            plan.stock[p, s, t + 1, a - 1] == plan.stock[p, s, t, a] - plan.sales[p, s, t, a]
            for p, s, t, a in plan.lots
            if a > 1 and t < data["periods"]
        ),
        name="ageing",
    )
    model.addConstrs(
        (plan.waste[p, s, t] == plan.stock[p, s, t, 1] - plan.sales[p, s, t, 1] for p, s, t in plan.cells),
        name="expiry",
    )


def add_demand(model: gp.Model, data: dict[str, Any], plan: Plan) -> None:
    model.addConstrs(
        (plan.sales[p, s, t, a] <= plan.stock[p, s, t, a] for p, s, t, a in plan.lots), name="availability"
    )
    model.addConstrs(
        (
            sold(plan, p, s, t)
            + plan.lost[p, s, t]
            + redirected_from(plan, p, s, t)
            - redirected_to(plan, p, s, t)
            == demand(data, p, s, t)
            for p, s, t in plan.cells
        ),
        name="demand",
    )


def add_substitution(model: gp.Model, data: dict[str, Any], plan: Plan) -> None:
    replaceable = {f for f, _ in plan.substitutes}
    model.addConstrs(
        (
            redirected_from(plan, p, s, t) <= demand(data, p, s, t)
            for p, s, t in plan.cells
            if p in replaceable
        ),
        name="substitution",
    )


def add_supply(model: gp.Model, data: dict[str, Any], plan: Plan) -> None:
    model.addConstrs(
        (
            gp.quicksum(arrivals(data, plan, p, s, t) for s in plan.locations)
            <= data["production_cap"][p][t - 1]
            for p in plan.products
            for t in plan.periods
        ),
        name="supply",
    )


def add_storage(model: gp.Model, data: dict[str, Any], plan: Plan) -> None:
    model.addConstrs(
        (
            gp.quicksum(
                data["cold_usage"][p] * plan.stock[p, s, t, a] for p in plan.products for a in plan.lives[p]
            )
            <= data["cold_capacity"][s]
            for s in plan.locations
            for t in plan.periods
        ),
        name="storage",
    )


def add_labour(model: gp.Model, data: dict[str, Any], plan: Plan) -> None:
    model.addConstrs(
        (
            gp.quicksum(data["labor_usage"][p] * sold(plan, p, s, t) for p in plan.products)
            <= data["labor_cap"][s][t - 1]
            for s in plan.locations
            for t in plan.periods
        ),
        name="labour",
    )


def add_order_switch(model: gp.Model, data: dict[str, Any], plan: Plan) -> None:
    # An order that arrives is within its arrival period's capacity, and one that never arrives is
    # useless. So the largest capacity of any period cuts off no optimum, whatever the lead time.
    model.addConstrs(
        (
            plan.order[p, s, t] <= max(data["production_cap"][p]) * plan.placed[p, s, t]
            for p, s, t in plan.cells
        ),
        name="order_switch",
    )


def add_minimum_order(model: gp.Model, data: dict[str, Any], plan: Plan) -> None:
    model.addConstrs(
        (plan.order[p, s, t] >= data["constraints"]["moq"] * plan.placed[p, s, t] for p, s, t in plan.cells),
        name="minimum_order",
    )


def add_packs(model: gp.Model, data: dict[str, Any], plan: Plan) -> None:
    model.addConstrs(
        (
            plan.order[p, s, t] == data["constraints"]["pack_size"] * plan.packs[p, s, t]
            for p, s, t in plan.cells
        ),
        name="whole_packs",
    )


def spending(data: dict[str, Any], plan: Plan, period: int) -> Any:
    costs = data["costs"]
    goods = gp.quicksum(costs["purchasing"][p] * plan.order[p, s, t] for p, s, t in plan.cells if t == period)
    fees = gp.quicksum(costs["fixed_order"] * plan.placed[p, s, t] for p, s, t in plan.placed if t == period)
    return goods + fees


def add_budget(model: gp.Model, data: dict[str, Any], plan: Plan) -> None:
    model.addConstrs(
        (spending(data, plan, t) <= data["constraints"]["budget_per_period"] for t in plan.periods),
        name="budget",
    )


def add_waste_limit(model: gp.Model, data: dict[str, Any], plan: Plan) -> None:
    total_demand = sum(demand(data, p, s, t) for p, s, t in plan.cells)
    model.addConstr(
        plan.waste.sum() <= data["constraints"]["waste_limit_pct"] * total_demand, name="waste_limit"
    )


def set_objective(model: gp.Model, data: dict[str, Any], plan: Plan) -> None:
    costs = data["costs"]
    cost = gp.LinExpr()
    cost += gp.quicksum(costs["purchasing"][p] * plan.order[p, s, t] for p, s, t in plan.cells)
    cost += gp.quicksum(
        costs["inventory"][p] * (plan.stock[p, s, t, a] - plan.sales[p, s, t, a])
        for p, s, t, a in plan.lots
        if a > 1
    )
    cost += gp.quicksum(costs["waste"][p] * plan.waste[p, s, t] for p, s, t in plan.cells)
    cost += gp.quicksum(costs["lost_sales"][p] * plan.lost[p, s, t] for p, s, t in plan.cells)
    if costs["fixed_order"] > 0:
        cost += costs["fixed_order"] * plan.placed.sum()
    if plan.lanes:
        cost += costs["transshipment"] * plan.ship.sum()
    model.setObjective(cost, GRB.MINIMIZE)


def build(model: gp.Model, data: dict[str, Any]) -> Plan:
    plan = Plan(model, data)
    rules = data["constraints"]
    add_inflow(model, data, plan)
    add_ageing(model, data, plan)
    add_demand(model, data, plan)
    add_supply(model, data, plan)
    add_storage(model, data, plan)
    if plan.substitutes:
        add_substitution(model, data, plan)
    if any(data["labor_usage"].values()):
        add_labour(model, data, plan)
    if plan.placed:
        add_order_switch(model, data, plan)
    if rules["moq"] > 0:
        add_minimum_order(model, data, plan)
    if plan.packs:
        add_packs(model, data, plan)
    if rules["budget_per_period"] is not None:
        add_budget(model, data, plan)
    if rules["waste_limit_pct"] is not None:
        add_waste_limit(model, data, plan)
    set_objective(model, data, plan)
    return plan


def main(data: dict[str, Any]) -> None:
    model = gp.Model("retail")
    model.Params.OutputFlag = 0
    build(model, data)
    model.optimize()
    print(f"status: {model.Status}")
    if model.SolCount:
        print(f"objective: {model.ObjVal}")
