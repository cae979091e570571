"""The linear part of a formulation, as arrays."""

from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from reloop.formulation import Formulation

Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]

INFINITE = 1e20
"""Both solvers read a bound of this size as no bound."""


@dataclass(frozen=True)
class Matrix:
    """Optimise cost.x + x.hessian.x / 2 + offset, with rows.x and x between their bounds."""

    cost: Floats
    lower: Floats
    upper: Floats
    integer: Mask
    rows: Any
    """A scipy CSR matrix."""
    row_lower: Floats
    row_upper: Floats
    sense: int = 1
    """-1 to maximise."""
    offset: float = 0.0
    hessian: Any = None
    """A symmetric scipy matrix, for a quadratic objective."""

    def objective(self, values: Floats) -> float:
        curved = 0.0 if self.hessian is None else values @ (self.hessian @ values) / 2
        return float(self.cost @ values + curved + self.offset)

    def without_objective(self) -> "Matrix":
        return replace(self, cost=np.zeros_like(self.cost), offset=0.0, hessian=None)

    def relaxed(self) -> "Matrix":
        return replace(self, integer=np.zeros_like(self.integer))

    def without_idle_columns(self) -> "Matrix":
        """A smaller model that is feasible exactly when this one is."""
        empty = np.where(self.integer, np.ceil(self.lower), self.lower) > self.upper
        used = empty | (self.rows.getnnz(axis=0) > 0)
        columns = self.lower[used], self.upper[used], self.integer[used]
        return Matrix(np.zeros(used.sum()), *columns, self.rows[:, used], self.row_lower, self.row_upper)


def matrix_of(formulation: Formulation) -> Matrix:
    """Columns and rows keep their order."""
    variables, rows = formulation.variables, formulation.rows
    kinds, senses = np.array([v.kind for v in variables], "U"), np.array([row.sense for row in rows], "U")
    lower, upper = _bounds([v.lower for v in variables]), _bounds([v.upper for v in variables])
    right = _bounds([row.rhs for row in rows])
    return Matrix(
        cost=np.array([variable.cost for variable in variables], dtype=float),
        lower=np.where(kinds == "binary", np.maximum(lower, 0), lower),
        upper=np.where(kinds == "binary", np.minimum(upper, 1), upper),
        integer=np.isin(kinds, ("binary", "integer", "semiinteger")),
        rows=sparse_rows([row.terms for row in rows], len(variables)),
        row_lower=np.where(senses == "<=", -np.inf, right),
        row_upper=np.where(senses == ">=", np.inf, right),
        sense=formulation.sign,
        offset=formulation.constant,
        hessian=_hessian(formulation),
    )


def sparse_rows(rows: list[dict[int, float]], width: int) -> Any:
    factors = np.fromiter(chain.from_iterable(row.values() for row in rows), float)
    columns = np.fromiter(chain.from_iterable(rows), np.int32)
    return sparse.csr_matrix((factors, columns, np.cumsum([0, *map(len, rows)])), shape=(len(rows), width))


def _hessian(formulation: Formulation) -> Any:
    weights: list[float] = []
    pairs: list[int] = []
    for part in formulation.objective_parts:
        weights += part.numbers
        pairs += part.variables
    if not any(weights):
        return None
    squares = sparse.csr_matrix((weights, (pairs[::2], pairs[1::2])), shape=(len(formulation.variables),) * 2)
    return squares + squares.T


def _bounds(numbers: list[float]) -> Floats:
    values = np.array(numbers, dtype=float)
    return np.where(np.abs(values) >= INFINITE, np.copysign(np.inf, values), values)
