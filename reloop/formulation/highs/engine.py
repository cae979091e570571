"""One call of HiGHS."""

import math
import time
from dataclasses import dataclass, field, replace
from typing import Any

import highspy
import numpy as np
from scipy import sparse

from reloop.formulation.highs.matrix import Floats, Matrix
from reloop.formulation.unsupported import Unsupported

_WHOLE = 1e-6
_STATUSES = {
    "kOptimal": "optimal",
    "kInfeasible": "infeasible",
    "kUnboundedOrInfeasible": "infeasible_or_unbounded",
    "kUnbounded": "unbounded",
    "kTimeLimit": "time_limit",
    "kSolutionLimit": "solution_limit",
}


@dataclass(frozen=True)
class Solution:
    status: str
    """`optimal`, `infeasible`, `unbounded`, `time_limit` or `solution_limit`."""
    objective: float | None = None
    """None without a feasible point."""
    bound: float | None = None
    """What the optimum is proven not to beat."""
    values: Floats | None = None
    """In the order of `Formulation.variables`."""
    duals: Floats | None = None
    reduced_costs: Floats | None = None
    ray: Floats | None = None
    """For an unbounded model, a direction in which the objective improves for ever."""
    iterations: int = 0
    nodes: int = 0


@dataclass(frozen=True)
class Limits:
    deadline: float = math.inf
    """On the monotonic clock, shared by all the calls that one solve needs."""
    options: dict[str, Any] = field(default_factory=dict)
    """By HiGHS's names."""

    @property
    def seconds(self) -> float:
        return max(0.0, self.deadline - time.monotonic())

    def but(self, **options: Any) -> "Limits":
        return replace(self, options=self.options | options)


def limits(seconds: float = math.inf, gap: float = 1e-7, threads: int = 1, seed: int = 0) -> Limits:
    options = {"mip_rel_gap": gap, "mip_abs_gap": 1e-10, "threads": threads, "random_seed": seed}
    return Limits(time.monotonic() + seconds, options)


def run(matrix: Matrix, limits: Limits) -> Solution:
    """HiGHS's own answer, which may be `infeasible_or_unbounded`, or `numeric` where it gave up."""
    highs = _finished(matrix, limits)
    ending = highs.getModelStatus().name
    if ending == "kMemoryLimit":
        raise MemoryError("HiGHS ran out of memory")
    status, info = _STATUSES.get(ending, "numeric"), highs.getInfo()
    mixed = bool(matrix.integer.any())
    solution = Solution(
        status,
        bound=info.mip_dual_bound if mixed and status != "numeric" else None,
        iterations=max(0, info.simplex_iteration_count),
        nodes=max(0, info.mip_node_count),
    )
    feasible = info.primal_solution_status == highspy.kSolutionStatusFeasible
    if not (status == "optimal" or (mixed and feasible and status in ("time_limit", "solution_limit"))):
        return solution
    point, columns = highs.getSolution(), len(matrix.cost)
    values = np.array(point.col_value)[:columns] + 0.0  # adding zero turns -0.0 into 0.0
    solution = replace(solution, values=values, objective=matrix.objective(values))
    if mixed:
        return solution
    return replace(
        solution,
        bound=solution.objective,
        duals=np.array(point.row_dual) + 0.0,
        reduced_costs=np.array(point.col_dual)[:columns] + 0.0,
    )


def farkas_multipliers(matrix: Matrix, limits: Limits) -> Floats | None:
    """Weights for the rows that prove the linear relaxation infeasible, if it is."""
    highs = _finished(matrix.relaxed().without_objective(), limits.but(presolve="off", solver="simplex"))
    if highs.getModelStatus().name != "kInfeasible":
        return None
    _, found, multipliers = highs.getDualRay()
    return np.array(multipliers) if found else None


def _finished(matrix: Matrix, limits: Limits) -> Any:
    highs: Any = highspy.Highs()  # type: ignore[no-untyped-call]
    # By default HiGHS drops coefficients under 1e-9.
    exact = {"output_flag": False, "small_matrix_value": 1e-12}
    for name, value in (exact | limits.options | {"time_limit": limits.seconds}).items():
        if highs.setOptionValue(name, value) == highspy.HighsStatus.kError:
            raise Unsupported(f"the setting {name}={value}")
    _load(highs, matrix if len(matrix.cost) else _with_idle_column(matrix))
    # The thread pool outlives a solve, and HiGHS refuses a run that asks for another size.
    highspy.Highs.resetGlobalScheduler(True)
    super(highspy.Highs, highs).run()  # past the adapter, which would take it for a solve of the program
    return highs


def _load(highs: Any, matrix: Matrix) -> None:
    rows, whole = matrix.rows, matrix.integer
    columns = len(matrix.cost)
    squares = sparse.csc_matrix((columns, columns) if matrix.hessian is None else sparse.tril(matrix.hessian))
    outcome = highs.passModel(
        columns,
        rows.shape[0],
        rows.nnz,
        squares.nnz,
        int(highspy.MatrixFormat.kRowwise),
        int(highspy.HessianFormat.kTriangular),
        matrix.sense,
        matrix.offset,
        matrix.cost,
        np.where(whole, np.ceil(matrix.lower - _WHOLE), matrix.lower),
        np.where(whole, np.floor(matrix.upper + _WHOLE), matrix.upper),
        matrix.row_lower,
        matrix.row_upper,
        rows.indptr,
        rows.indices,
        rows.data,
        squares.indptr,
        squares.indices,
        squares.data,
        whole.astype(np.int32),
    )
    if outcome == highspy.HighsStatus.kError:
        raise Unsupported("coefficients of 1e15 or more, or a bound that only infinity meets")


def _with_idle_column(matrix: Matrix) -> Matrix:
    """HiGHS does not look at the rows of a model with no columns."""
    zero = np.zeros(1)
    rows = sparse.csr_matrix((len(matrix.row_lower), 1))
    return replace(matrix, cost=zero, lower=zero, upper=zero, integer=zero.astype(bool), rows=rows)
