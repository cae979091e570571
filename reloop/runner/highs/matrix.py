"""The linear part of a gurobipy model, as arrays."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from gurobipy import GRB
from numpy.typing import NDArray
from scipy import sparse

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
    sense: int = GRB.MINIMIZE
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


def read_matrix(model: Any) -> Matrix:
    """Columns and rows keep the model's order."""
    kinds = np.array(model.getAttr("VType"), dtype="U1")
    lower, upper = _bounds(model, "LB"), _bounds(model, "UB")
    binary = kinds == GRB.BINARY
    senses, right = np.array(model.getAttr("Sense"), dtype="U1"), _bounds(model, "RHS")
    empty = not (len(kinds) and len(senses))
    squares = model.getQ() if model.NumQNZs else None
    return Matrix(
        cost=np.array(model.getAttr("Obj"), dtype=float),
        lower=np.where(binary, np.maximum(lower, 0), lower),
        upper=np.where(binary, np.minimum(upper, 1), upper),
        integer=np.isin(kinds, (GRB.BINARY, GRB.INTEGER, GRB.SEMIINT)),
        rows=sparse.csr_matrix((len(senses), len(kinds)) if empty else model.getA()),
        row_lower=np.where(senses == GRB.LESS_EQUAL, -np.inf, right),
        row_upper=np.where(senses == GRB.GREATER_EQUAL, np.inf, right),
        sense=model.ModelSense,
        offset=model.ObjCon,
        hessian=None if squares is None else sparse.csr_matrix(squares + squares.T),
    )


def _bounds(model: Any, name: str) -> Floats:
    values = np.array(model.getAttr(name), dtype=float)
    return np.where(np.abs(values) >= INFINITE, np.copysign(np.inf, values), values)
