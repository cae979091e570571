"""A gurobipy script with a silent fault: the oven's hours limit nothing."""

import gurobipy as gp

profit = {"bread": 2.0, "cake": 9.0}
flour_use = {"bread": 0.5, "cake": 0.4}
oven_use = {"bread": 0.1, "cake": 0.5}
flour = 100
oven_hours = 40

model = gp.Model()
bake = model.addVars(profit, vtype=gp.GRB.INTEGER, name="bake")
model.addConstr(bake.prod(flour_use) <= flour, name="flour")
oven = bake.prod(oven_use) <= oven_hours  # never added to the model
model.setObjective(bake.prod(profit), gp.GRB.MAXIMIZE)
model.optimize()
