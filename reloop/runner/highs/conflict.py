"""An irreducible infeasible subsystem (IIS), for linear and integer models alike."""

from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
from gurobipy import GRB

from .engine import Limits, farkas_multipliers, run
from .features import Formulation
from .linearise import linearise
from .matrix import Mask

_NODES_PER_TRIAL = 2000
"""An integer model without its bounds can branch for ever."""


@dataclass(frozen=True)
class Conflict:
    """Which parts of a model can't hold together."""

    rows: Mask
    general: Mask
    sets: Mask
    quadratic: Mask
    lower: Mask
    upper: Mask
    minimal: bool = True
    """False where a limit left some parts untried. The set is infeasible all the same."""


def find_conflict(formulation: Formulation, binary: Mask, limits: Limits) -> Conflict:
    """Drop parts of an infeasible model, in ever smaller blocks, while what remains is infeasible."""
    search = _Search(formulation, binary, limits.but(mip_max_nodes=_NODES_PER_TRIAL))
    kept = search.start()
    blocks = [np.flatnonzero(kept)]
    minimal = True
    while blocks and limits.seconds:
        block = blocks.pop()
        trial = kept.copy()
        trial[block] = False
        verdict = search.is_infeasible(trial)
        if verdict:
            kept = trial
        elif len(block) > 1:
            blocks += np.array_split(block, 2)[::-1]
        elif verdict is None:
            minimal = False
    return replace(search.parts(kept), minimal=minimal and not blocks)


class _Search:
    """Holds a subsystem as one mask, in the order of Conflict's fields."""

    def __init__(self, formulation: Formulation, binary: Mask, limits: Limits) -> None:
        self.formulation = replace(formulation, matrix=formulation.matrix.without_objective())
        self.limits = limits
        matrix = formulation.matrix
        # A binary's 0 and 1 are its type, not bounds that could be dropped.
        self.floor, self.ceiling = np.where(binary, 0.0, -np.inf), np.where(binary, 1.0, np.inf)
        groups = (matrix.row_lower, formulation.general, formulation.sets, formulation.quadratic, matrix.cost)
        self.ends = np.cumsum([len(group) for group in groups])
        constraints = np.ones(self.ends[3], dtype=bool)
        self.everything = np.concatenate(
            [constraints, matrix.lower > self.floor, matrix.upper < self.ceiling]
        )

    def parts(self, kept: Mask) -> Conflict:
        rows, general, sets, quadratic, lower, upper = np.split(kept, self.ends)
        return Conflict(rows, general, sets, quadratic, lower, upper)

    def start(self) -> Mask:
        """The few rows that a Farkas proof uses, where the linear relaxation is infeasible already."""
        matrix = self.formulation.matrix
        multipliers = farkas_multipliers(matrix, self.limits)
        if multipliers is None:
            return self.everything
        rows = multipliers != 0
        columns = matrix.rows[rows].getnnz(axis=0) > 0
        rules = np.zeros(self.ends[3] - self.ends[0], dtype=bool)
        proof: Mask = self.everything & np.concatenate([rows, rules, columns, columns])
        return proof if self.is_infeasible(proof) else self.everything

    def is_infeasible(self, kept: Mask) -> bool | None:
        """None where that could not be decided."""
        parts, whole = self.parts(kept), self.formulation
        matrix = replace(
            whole.matrix,
            rows=whole.matrix.rows[parts.rows],
            row_lower=whole.matrix.row_lower[parts.rows],
            row_upper=whole.matrix.row_upper[parts.rows],
            lower=np.where(parts.lower, whole.matrix.lower, self.floor),
            upper=np.where(parts.upper, whole.matrix.upper, self.ceiling),
        )
        general, sets = tuple(compress(whole.general, parts.general)), tuple(compress(whole.sets, parts.sets))
        quadratic = tuple(compress(whole.quadratic, parts.quadratic))
        part = replace(whole, matrix=matrix, general=general, sets=sets, quadratic=quadratic)
        solution = run(linearise(part)[0] if part.rules else matrix.without_idle_columns(), self.limits)
        if solution.status in (GRB.INFEASIBLE, GRB.INF_OR_UNBD):
            return True
        if solution.values is None or not all(rule.holds(solution.values) for rule in part.rules):
            return None
        return False
