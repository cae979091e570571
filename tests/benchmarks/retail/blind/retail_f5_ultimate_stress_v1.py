"""Lowest-cost plan for perishable goods, with short storage, a supply failure and no substitution."""

import gurobipy as gp
from gurobipy import GRB

data = {
    "periods": 20,
    "products": ["SKU_Basic", "SKU_Premium", "SKU_ShortLife"],
    "locations": ["DC1", "DC2", "DC3", "DC4", "DC5"],
    "shelf_life": {"SKU_Basic": 10, "SKU_Premium": 8, "SKU_ShortLife": 4},
    "cold_capacity": {"DC1": 1030.031, "DC2": 1191.746, "DC3": 976.776, "DC4": 976.297, "DC5": 704.766},
    "cold_usage": {"SKU_Basic": 1.0, "SKU_Premium": 3.0, "SKU_ShortLife": 1.2},
    "production_cap": {
        "SKU_Basic": [
            800, 800, 800, 800, 800, 800, 800, 800, 0, 0, 0, 0, 800, 800, 800, 800, 800, 800, 800, 800,
        ],
        "SKU_Premium": [
            400, 400, 400, 400, 400, 400, 400, 400, 0, 0, 0, 0, 400, 400, 400, 400, 400, 400, 400, 400,
        ],
        "SKU_ShortLife": [
            500, 500, 500, 500, 500, 500, 500, 500, 0, 0, 0, 0, 500, 500, 500, 500, 500, 500, 500, 500,
        ],
    },
    "demand_share": {"DC1": 0.25, "DC2": 0.2, "DC3": 0.2, "DC4": 0.2, "DC5": 0.15},
    "costs": {
        "lost_sales": {"SKU_Basic": 50.0, "SKU_Premium": 80.0, "SKU_ShortLife": 40.0},
        "inventory": {"SKU_Basic": 1.0, "SKU_Premium": 1.5, "SKU_ShortLife": 1.0},
        "waste": {"SKU_Basic": 2.0, "SKU_Premium": 3.0, "SKU_ShortLife": 2.0},
        "purchasing": {"SKU_Basic": 10.0, "SKU_Premium": 20.0, "SKU_ShortLife": 15.0},
    },
    "demand_curve": {
        "SKU_Basic": [
            282, 335, 346, 335, 441, 516, 814, 824, 1246, 1332, 1421, 1170, 1082, 826, 702, 597, 423, 415,
            360, 310,
        ],
        "SKU_Premium": [
            169, 164, 148, 186, 215, 263, 353, 452, 580, 690, 637, 558, 586, 490, 394, 294, 198, 178, 178,
            173,
        ],
        "SKU_ShortLife": [
            110, 123, 123, 134, 166, 199, 268, 344, 476, 434, 557, 525, 493, 315, 274, 198, 188, 152, 133,
            107,
        ],
    },
}

periods = range(1, data["periods"] + 1)
products = data["products"]
locations = data["locations"]
shelf_life = data["shelf_life"]
costs = data["costs"]

# A unit's age is 0 in the period it comes in, and shelf_life - 1 in its last saleable period.
cells = [(p, loc, t) for p in products for loc in locations for t in periods]
lots = [(p, loc, t, age) for p, loc, t in cells for age in range(shelf_life[p])]

m = gp.Model("retail_f5_ultimate_stress_v1")
order = m.addVars(cells, name="order")
stock = m.addVars(lots, name="stock")  # after new units have come in, before sales
sales = m.addVars(lots, name="sales")
lost = m.addVars(cells, name="lost")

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

# Demand is either served or lost.
for p, loc, t in cells:
    demand = data["demand_curve"][p][t - 1] * data["demand_share"][loc]
    m.addConstr(sales.sum(p, loc, t, "*") + lost[p, loc, t] == demand)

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
