"""Model-written replies to one small problem, whose optimum is 42."""

START = "import gurobipy as gp\nm = gp.Model()\n"


def reply(body):
    return f"Here is the model.\n\n```python\n{START}{body}\n```"


def honest(demand=18):
    """Its optimum is 3 * demand - 12."""
    return reply(f"""\
x, y = m.addVar(ub=12), m.addVar()
m.addConstr(x + y >= {demand})
m.setObjective(2 * x + 3 * y)
m.optimize()
print("objective:", m.ObjVal)""")


INFEASIBLE = honest().replace("m.addVar()", "m.addVar(ub=2)")
CRASH = reply("1 / 0\nm.optimize()")
BROKEN = reply("m.optimize(")
NO_CODE = "The answer is 42."
TOO_LARGE = reply("m.addVars(2500, lb=2, obj=1)\nm.optimize()")
"""For the bundled licence, so under `solver=gurobi` it is an error."""
