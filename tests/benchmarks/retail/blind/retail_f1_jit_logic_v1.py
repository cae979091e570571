"""Lowest-cost plan for perishable goods, with expensive holding."""

import gurobipy as gp
from gurobipy import GRB

data = {
    "periods": 20,
    "products": ["SKU_Basic", "SKU_Premium", "SKU_ShortLife"],
    "locations": ["DC1", "DC2", "DC3", "DC4", "DC5"],
    "shelf_life": {"SKU_Basic": 10, "SKU_Premium": 8, "SKU_ShortLife": 4},
    "cold_capacity": {"DC1": 3931.629, "DC2": 3869.86, "DC3": 2606.786, "DC4": 3164.799, "DC5": 2215.342},
    "cold_usage": {"SKU_Basic": 1.0, "SKU_Premium": 3.0, "SKU_ShortLife": 1.2},
    "production_cap": {
        "SKU_Basic": [800] * 20,
        "SKU_Premium": [400] * 20,
        "SKU_ShortLife": [500] * 20,
    },
    "demand_share": {"DC1": 0.25, "DC2": 0.2, "DC3": 0.2, "DC4": 0.2, "DC5": 0.15},
    "costs": {
        "lost_sales": {"SKU_Basic": 50.0, "SKU_Premium": 80.0, "SKU_ShortLife": 40.0},
        "inventory": {"SKU_Basic": 20.0, "SKU_Premium": 30.0, "SKU_ShortLife": 20.0},
        "waste": {"SKU_Basic": 2.0, "SKU_Premium": 3.0, "SKU_ShortLife": 2.0},
        "purchasing": {"SKU_Basic": 10.0, "SKU_Premium": 20.0, "SKU_ShortLife": 15.0},
    },
    "network": {"sub_edges": [["SKU_Basic", "SKU_Premium"]]},
    "demand_curve": {
        "SKU_Basic": [
            260, 294, 299, 347, 456, 517, 736, 888, 953, 1323, 1222, 1197, 1051, 821, 694, 471, 396, 365, 313,
            296,
        ],
        "SKU_Premium": [
            164, 138, 165, 187, 217, 305, 311, 456, 554, 644, 607, 598, 612, 491, 396, 273, 229, 208, 183,
            163,
        ],
        "SKU_ShortLife": [
            133, 120, 115, 136, 164, 228, 311, 386, 494, 527, 508, 512, 378, 314, 254, 241, 180, 140, 126,
            124,
        ],
    },
}

periods = range(1, data["periods"] + 1)
products = data["products"]
locations = data["locations"]
shelf_life = data["shelf_life"]
costs = data["costs"]
sub_edges = [tuple(edge) for edge in data["network"]["sub_edges"]]

# A unit's age is 0 in the period it comes in, and shelf_life - 1 in its last saleable period.
cells = [(p, loc, t) for p in products for loc in locations for t in periods]
lots = [(p, loc, t, age) for p, loc, t in cells for age in range(shelf_life[p])]

m = gp.Model("retail_f1_jit_logic_v1")
order = m.addVars(cells, name="order")
stock = m.addVars(lots, name="stock")  # after new units have come in, before sales
sales = m.addVars(lots, name="sales")
lost = m.addVars(cells, name="lost")
redirect = m.addVars(
    [(a, b, loc, t) for a, b in sub_edges for loc in locations for t in periods], name="redirect"
)

# New units, ageing and sales from stock.
for p, loc, t in cells:
    m.addConstr(stock[p, loc, t, 0] == order[p, loc, t])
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
m.setObjective(purchase_cost + leftover_cost + lost_sales_cost, GRB.MINIMIZE)

m.optimize()
print(f"status: {m.Status}")
if m.Status == GRB.OPTIMAL:
    print(f"objective: {m.ObjVal}")
