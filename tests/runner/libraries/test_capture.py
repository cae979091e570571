"""Reading a built model."""

from reloop.runner.job import Job, Probe
from reloop.sandbox import execute
from tests.sandbox.kinds import working

PROGRAM = """
import random, sys, gurobipy as gp
m = gp.Model()
x = list(m.addVars(300).values())
for _ in range(data["rows"]):
    m.addConstr(gp.quicksum(random.randint(-2, 2) * v for v in random.choices(x, k=100)) <= data["limit"])
print("sci" + "py.sparse" in sys.modules)
m.optimize()
"""


def test_a_model_reads_the_same_row_by_row_and_as_a_matrix():
    """The runner turns to the matrix after the base, where the job is large enough to repay the import."""
    probes = (*[Probe(mode="build")] * 11, Probe(((("limit",), 2),), mode="build"))
    done = execute(working("process"), Job(PROGRAM, {"rows": 800, "limit": 1}, probes, "build"))
    assert (done.base.output, done.probes[0].output) == ("False\n", "True\n")
    assert [probe.change.changed for probe in done.probes] == [False] * 11 + [True]
    assert done.probes[0].change.digest == done.base.formulation.digest
