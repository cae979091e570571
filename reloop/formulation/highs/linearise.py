"""Rules as big-M rows, with every M proven from the model's own bounds and rows.

Where no M can be proven the row is left out, which relaxes the model. A relaxation's optimum is the true
one only if it obeys every rule, so each answer is checked against the rules and refused otherwise.
"""

from dataclasses import replace

import numpy as np
from scipy import sparse

from reloop.formulation import Formulation
from reloop.formulation.highs.engine import Limits, Solution
from reloop.formulation.highs.matrix import Floats, Matrix, sparse_rows
from reloop.formulation.highs.rules import Extreme, Rule, Side
from reloop.formulation.highs.settle import settle
from reloop.formulation.highs.translate import translate
from reloop.formulation.unsupported import Unsupported

LARGEST_M = 1e7
"""Beyond this, the integrality tolerance would decide the answer."""
_PROPAGATION_ROUNDS = 20


def solve(formulation: Formulation, limits: Limits) -> Solution:
    """Raises `Unsupported` for what HiGHS cannot solve exactly."""
    matrix, rules = translate(formulation)
    if not rules:
        return settle(matrix, limits)
    matrix, loose = linearise(matrix, rules)
    solution = settle(matrix, limits)
    if solution.values is not None:
        loose = [rule.feature for rule in rules if not rule.holds(solution.values)]
    if loose and (solution.values is not None or solution.status == "unbounded"):
        raise Unsupported(f"{loose[0]} unless their variables have bounds within {LARGEST_M:,.0f}")
    own = slice(len(formulation.variables))
    return replace(
        solution,
        values=None if solution.values is None else solution.values[own],
        ray=None if solution.ray is None else solution.ray[own],
        duals=None,
        reduced_costs=None,
    )


def linearise(matrix: Matrix, rules: list[Rule]) -> tuple[Matrix, list[str]]:
    """The model with the rules' rows and switches appended, and the features that lost a row."""
    writer = _BigM(matrix)
    for rule in rules:
        writer.feature = rule.feature
        rule.write(writer)
    return writer.finish([rule for rule in rules if isinstance(rule, Extreme)])


class _BigM:
    def __init__(self, matrix: Matrix) -> None:
        self.matrix = matrix
        self.feature = ""
        self.columns = len(matrix.cost)
        self.binaries: list[int] = []
        self.sides: list[Side] = []
        self.switched: list[tuple[str, Side, dict[int, float], float]] = []
        """Each side with the weights and constant of an expression that is 0 where it must hold, else 1."""

    def require(self, side: Side) -> None:
        self.sides.append(side)

    def require_if(self, side: Side, switch: int, value: int = 1) -> None:
        self.switched.append((self.feature, side, {switch: -1.0 if value else 1.0}, float(value)))

    def require_unless(self, side: Side, switches: list[int]) -> None:
        self.switched.append((self.feature, side, dict.fromkeys(switches, 1.0), 0.0))

    def choose_one(self, count: int) -> list[int]:
        switches = list(range(self.columns, self.columns + count))
        self.columns += count
        self.binaries += switches
        self.sides += [Side(dict.fromkeys(switches, 1.0), 1.0), Side(dict.fromkeys(switches, -1.0), -1.0)]
        return switches

    def make_binary(self, column: int) -> None:
        self.binaries.append(column)

    def finish(self, extremes: list[Extreme]) -> tuple[Matrix, list[str]]:
        matrix = _with_sides(self._widened(), self.sides)
        lower, upper = _implied_bounds(matrix, extremes)
        sides, loose = [], []
        for feature, side, release, constant in self.switched:
            if side.limit == np.inf:
                continue
            reach = sum(w * (upper if w > 0 else lower)[column] for column, w in side.weights.items() if w)
            big = max(1.0, reach - side.limit)
            if big > LARGEST_M:
                loose.append(feature)
                continue
            weights = side.weights | {c: side.weights.get(c, 0.0) - big * w for c, w in release.items()}
            sides.append(Side(weights, side.limit + big * constant))
        return _with_sides(matrix, sides), loose

    def _widened(self) -> Matrix:
        matrix = self.matrix
        extra = (0, self.columns - len(matrix.cost))
        binary = np.isin(np.arange(self.columns), self.binaries)
        lower, upper = np.pad(matrix.lower, extra), np.pad(matrix.upper, extra, constant_values=1.0)
        rows = matrix.rows.copy()
        rows.resize(rows.shape[0], self.columns)
        return replace(
            matrix,
            cost=np.pad(matrix.cost, extra),
            lower=np.where(binary, np.maximum(lower, 0), lower),
            upper=np.where(binary, np.minimum(upper, 1), upper),
            integer=np.pad(matrix.integer, extra) | binary,
            rows=rows,
        )


def _with_sides(matrix: Matrix, sides: list[Side]) -> Matrix:
    added = sparse_rows([side.weights for side in sides], len(matrix.cost))
    return replace(
        matrix,
        rows=sparse.vstack([matrix.rows, added], format="csr"),
        row_lower=np.concatenate([matrix.row_lower, np.full(len(sides), -np.inf)]),
        row_upper=np.concatenate([matrix.row_upper, [side.limit for side in sides]]),
    )


def _implied_bounds(matrix: Matrix, extremes: list[Extreme]) -> tuple[Floats, Floats]:
    """Bounds that every feasible point meets: no term exceeds its row's limit less the least of the rest."""
    limits = np.concatenate([matrix.row_upper, -matrix.row_lower])
    finite = np.isfinite(limits)
    entries = sparse.vstack([matrix.rows, -matrix.rows], format="csr")[finite].tocoo()
    entries.eliminate_zeros()
    row, column, weight = entries.row, entries.col, entries.data
    limit, rising = limits[finite][row], weight > 0
    lower, upper = matrix.lower.copy(), matrix.upper.copy()
    for _ in range(_PROPAGATION_ROUNDS):
        before = np.concatenate([lower, upper])
        for extreme in extremes:
            extreme.tighten(lower, upper)
        least = weight * np.where(rising, lower[column], upper[column])
        # A huge bound counts as none: subtracting it from a sum again would lose the small terms.
        endless = np.abs(least) > 1e9
        least[endless] = 0.0
        known = np.bincount(row, endless)[row] == endless
        bound = (limit - np.bincount(row, least)[row] + least) / weight
        np.minimum.at(upper, column[known & rising], bound[known & rising])
        np.maximum.at(lower, column[known & ~rising], bound[known & ~rising])
        if np.array_equal(before, np.concatenate([lower, upper])):
            break
    return lower, upper
