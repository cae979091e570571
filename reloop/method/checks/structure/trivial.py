"""An optimum of zero, or nothing to optimize."""

from collections.abc import Iterator

from reloop.method.checks.structure import Solved
from reloop.method.checks.wording import lines_of
from reloop.method.findings import Finding

_ZERO = 1e-9


def check(solved: Solved) -> Iterator[Finding]:
    result = solved.result
    if result.nonzeros and abs(result.solver_objective or 0.0) > _ZERO:
        return
    evidence = "The optimum is trivial: " + ("it is zero." if result.nonzeros else "every variable is zero.")
    if solved.formulation.in_objective:
        yield Finding("warning", "trivial", evidence, lines=lines_of([], solved.formulation.objective_line))
    else:
        yield Finding("warning", "no_objective", "No variable is in the objective, so nothing is optimized.")
