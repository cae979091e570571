"""One problem in every library: whole numbers of products, for the most profit from a stock of materials."""

import importlib.util
import random
from typing import NamedTuple

from tests.support import missing

DATA = {"profit": [5, 4], "rent": 10, "use": [[6, 4], [1, 2]], "stock": [25, 9], "order": 2}
OPTIMUM = 12
"""Two and three of the products earn 22, less the rent."""


def needs(package):
    if not importlib.util.find_spec(package):
        missing(f"{package} is not installed: pip install -e '.[libraries,copt]'")


class Writing(NamedTuple):
    package: str
    solver: str
    body: str
    """Leaves the objective in `best`. A comment marks the line that makes each part."""
    loose: str
    """What takes the place of `pass  # settings` to allow a gap of 50%."""
    names: tuple[str, ...] | None = ("make", "limit", "order")

    @property
    def code(self):
        needs(self.package)
        return _HEAD + self.body

    def line(self, part):
        (number,) = [n for n, line in enumerate(self.code.splitlines(), 1) if line.endswith(f"# {part}")]
        return number

    def without(self, part):
        lines = self.code.splitlines()
        lines[self.line(part) - 1] = "pass"
        return "\n".join(lines) + "\n"


def knapsack(products, materials, seed=1):
    """Profits follow the materials used, so that many plans are nearly the best."""
    draw = random.Random(seed)
    use = [[draw.randint(1000, 9000) for _ in range(products)] for _ in range(materials)]
    profit = [sum(column) + draw.randint(0, 3) for column in zip(*use, strict=True)]
    return {"profit": profit, "rent": 0, "use": use, "stock": [sum(row) // 2 for row in use], "order": 0}


_HEAD = """\
profit, use, stock = data["profit"], data["use"], data["stock"]
P, M = range(len(profit)), range(len(stock))
"""
WRITINGS = {
    "gurobipy": Writing(
        "gurobipy",
        "gurobi",
        """\
import gurobipy as gp
m = gp.Model()
x = m.addVars(P, vtype="I", name="make")  # make
m.addConstrs((sum(use[i][j] * x[j] for j in P) <= stock[i] for i in M), name="limit")  # limit
m.addConstr(x.sum() >= data["order"], name="order")  # order
m.setObjective(sum(profit[j] * x[j] for j in P) - data["rent"], gp.GRB.MAXIMIZE)  # objective
pass  # settings
m.optimize()
best, plan = m.ObjVal, [x[j].X for j in P]
""",
        "m.Params.MIPGap = 0.5",
    ),
    "pulp": Writing(
        "pulp",
        "highs",
        """\
from pulp import *
m, gap = LpProblem("workshop", LpMaximize), None
x = LpVariable.dicts("make", P, 0, cat="Integer")  # make
for i in M: m += lpSum(use[i][j] * x[j] for j in P) <= stock[i], f"limit_{i}"  # limit
m += lpSum(x.values()) >= data["order"], "order"  # order
m += lpSum(profit[j] * x[j] for j in P) - data["rent"]  # objective
pass  # settings
m.solve(PULP_CBC_CMD(gapRel=gap))
best, plan = value(m.objective), [x[j].varValue for j in P]
""",
        "gap = 0.5",
    ),
    "coptpy": Writing(
        "coptpy",
        "copt",
        """\
from coptpy import *
m = Envr().createModel("workshop")
x = m.addVars(P, vtype=COPT.INTEGER, nameprefix="make")  # make
m.addConstrs((quicksum(use[i][j] * x[j] for j in P) <= stock[i] for i in M), nameprefix="limit")  # limit
m.addConstr(x.sum() >= data["order"], name="order")  # order
m.setObjective(quicksum(profit[j] * x[j] for j in P) - data["rent"], sense=COPT.MAXIMIZE)  # objective
pass  # settings
m.solve()
best, plan = m.objval, [x[j].x for j in P]
""",
        "m.setParam(COPT.Param.RelGap, 0.5)",
    ),
}
