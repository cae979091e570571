"""Lowest-cost plan for perishable goods, with circular substitution."""

import gurobipy as gp
from gurobipy import GRB

periods = range(1, data["periods"] + 1)
products = data["products"]
locations = data["locations"]
shelf_life = data["shelf_life"]
costs = data["costs"]
sub_edges = [tuple(edge) for edge in data["network"]["sub_edges"]]

# A unit's age is 0 in the period it comes in, and shelf_life - 1 in its last saleable period.
cells = [(p, loc, t) for p in products for loc in locations for t in periods]
lots = [(p, loc, t, age) for p, loc, t in cells for age in range(shelf_life[p])]

m = gp.Model("retail_f2_circular_sub_v2")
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
