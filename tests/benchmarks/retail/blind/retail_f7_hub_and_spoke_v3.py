"""Lowest-cost plan for perishable goods, with hub-and-spoke transshipment."""

import gurobipy as gp
from gurobipy import GRB

data = {
    "periods": 20,
    "products": ["SKU_Basic", "SKU_Premium", "SKU_ShortLife"],
    "locations": ["DC1", "DC2", "DC3", "DC4", "DC5"],
    "shelf_life": {"SKU_Basic": 10, "SKU_Premium": 8, "SKU_ShortLife": 4},
    "cold_capacity": {"DC1": 45191.848, "DC2": 508.073, "DC3": 537.853, "DC4": 568.513, "DC5": 425.592},
    "cold_usage": {"SKU_Basic": 1.0, "SKU_Premium": 3.0, "SKU_ShortLife": 1.2},
    "production_cap": {
        "SKU_Basic": [800] * 20,
        "SKU_Premium": [400] * 20,
        "SKU_ShortLife": [500] * 20,
    },
    "demand_share": {"DC1": 0.25, "DC2": 0.2, "DC3": 0.2, "DC4": 0.2, "DC5": 0.15},
    "costs": {
        "lost_sales": {"SKU_Basic": 50.0, "SKU_Premium": 80.0, "SKU_ShortLife": 40.0},
        "inventory": {"SKU_Basic": 1.0, "SKU_Premium": 1.5, "SKU_ShortLife": 1.0},
        "waste": {"SKU_Basic": 2.0, "SKU_Premium": 3.0, "SKU_ShortLife": 2.0},
        "transshipment": 0.5,
        "purchasing": {"SKU_Basic": 10.0, "SKU_Premium": 20.0, "SKU_ShortLife": 15.0},
    },
    "network": {
        "sub_edges": [["SKU_Basic", "SKU_Premium"]],
        "trans_edges": [["DC1", "DC2"], ["DC1", "DC3"], ["DC1", "DC4"], ["DC1", "DC5"]],
    },
    "demand_curve": {
        "SKU_Basic": [
            285, 325, 295, 397, 460, 593, 747, 841, 949, 1186, 1262, 1317, 1083, 794, 692, 479, 435, 350, 331,
            355,
        ],
        "SKU_Premium": [
            162, 135, 142, 206, 192, 250, 309, 459, 556, 613, 611, 701, 594, 399, 367, 242, 244, 162, 168,
            170,
        ],
        "SKU_ShortLife": [
            114, 108, 148, 162, 163, 250, 284, 401, 377, 424, 456, 562, 438, 384, 270, 209, 181, 162, 125,
            110,
        ],
    },
}

periods = range(1, data["periods"] + 1)
products = data["products"]
locations = data["locations"]
shelf_life = data["shelf_life"]
costs = data["costs"]
sub_edges = [tuple(edge) for edge in data["network"]["sub_edges"]]
trans_edges = [tuple(edge) for edge in data["network"]["trans_edges"]]

# A unit's age is 0 in the period it comes in, and shelf_life - 1 in its last saleable period.
cells = [(p, loc, t) for p in products for loc in locations for t in periods]
lots = [(p, loc, t, age) for p, loc, t in cells for age in range(shelf_life[p])]

m = gp.Model("retail_f7_hub_and_spoke_v3")
order = m.addVars(cells, name="order")
stock = m.addVars(lots, name="stock")  # after new units have come in, before sales
sales = m.addVars(lots, name="sales")
lost = m.addVars(cells, name="lost")
redirect = m.addVars(
    [(a, b, loc, t) for a, b in sub_edges for loc in locations for t in periods], name="redirect"
)
send = m.addVars(
    [(p, x, y, t) for p in products for x, y in trans_edges for t in periods], name="send"
)

# New units, ageing and sales from stock.
for p, loc, t in cells:
    # Age-0 stock cannot be negative, so only new units can be sent.
    net_received = send.sum(p, "*", loc, t) - send.sum(p, loc, "*", t)
    m.addConstr(stock[p, loc, t, 0] == order[p, loc, t] + net_received)
    for age in range(1, shelf_life[p]):
        kept = stock[p, loc, t - 1, age - 1] - sales[p, loc, t - 1, age - 1] if t > 1 else 0
        m.addConstr(stock[p, loc, t, age] == kept)
m.addConstrs(sales[lot] <= stock[lot] for lot in lots)

# Supplier capacity, shared by all locations.
for p in products:
    for t in periods:
        deliveries = gp.quicksum(order[p, loc, t] for loc in locations)
        m.addConstr(deliveries <= data["production_cap"][p][t - 1])

# Cold storage, measured before sales.
for loc in locations:
    for t in periods:
        used = gp.quicksum(data["cold_usage"][p] * stock.sum(p, loc, t, "*") for p in products)
        m.addConstr(used <= data["cold_capacity"][loc])

# Demand, after redirection, is either served or lost.
for p, loc, t in cells:
    demand = data["demand_curve"][p][t - 1] * data["demand_share"][loc]
    redirected_out = redirect.sum(p, "*", loc, t)
    redirected_in = redirect.sum("*", p, loc, t)
    m.addConstr(redirected_out <= demand)
    m.addConstr(sales.sum(p, loc, t, "*") + lost[p, loc, t] == demand - redirected_out + redirected_in)

purchase_cost = gp.quicksum(costs["purchasing"][p] * order[p, loc, t] for p, loc, t in cells)
lost_sales_cost = gp.quicksum(costs["lost_sales"][p] * lost[p, loc, t] for p, loc, t in cells)
# Unsold units pay for waste in their last saleable period and for holding in any other.
leftover_cost = gp.quicksum(
    costs["waste" if age == shelf_life[p] - 1 else "inventory"][p]
    * (stock[p, loc, t, age] - sales[p, loc, t, age])
    for p, loc, t, age in lots
)
transport_cost = costs["transshipment"] * send.sum()
m.setObjective(purchase_cost + transport_cost + leftover_cost + lost_sales_cost, GRB.MINIMIZE)

m.optimize()
print(f"status: {m.Status}")
if m.Status == GRB.OPTIMAL:
    print(f"objective: {m.ObjVal}")
