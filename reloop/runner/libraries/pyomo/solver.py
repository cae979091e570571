"""What a Pyomo program sees of a solver and its results."""

from collections.abc import Callable
from typing import Any

import highspy
from pyomo.common.collections import Bunch
from pyomo.opt import Solution, SolverResults, SolverStatus, TerminationCondition

from reloop.formulation import Formulation
from reloop.runner.libraries.call import SolverResult

_ENDINGS = {
    "optimal": (SolverStatus.ok, TerminationCondition.optimal),
    "node_limit": (SolverStatus.ok, TerminationCondition.optimal),  # as Ipopt says of an unproven optimum
    "infeasible": (SolverStatus.warning, TerminationCondition.infeasible),
    "unbounded": (SolverStatus.warning, TerminationCondition.unbounded),
    "infeasible_or_unbounded": (SolverStatus.warning, TerminationCondition.infeasibleOrUnbounded),
    "time_limit": (SolverStatus.aborted, TerminationCondition.maxTimeLimit),
}


class Solver:
    """What programs use of the solvers that `SolverFactory` makes."""

    def __init__(self, name: str, options: dict[str, Any], solve: Callable[..., Any]) -> None:
        self.name, self.options, self.config, self._solve = name, Bunch(**options), Bunch(), solve
        self.highs_options = self.gurobi_options = self.options
        self._model = None

    def __enter__(self) -> "Solver":
        return self

    def __exit__(self, *_: object) -> None:
        pass

    def available(self, exception_flag: bool = True) -> bool:
        return True

    license_is_valid = warm_start_capable = available

    def version(self) -> tuple[int, ...]:
        return highspy.HIGHS_VERSION_MAJOR, highspy.HIGHS_VERSION_MINOR, highspy.HIGHS_VERSION_PATCH

    def set_options(self, text: str | dict[str, Any]) -> None:
        self.options.update(_parsed(text) if isinstance(text, str) else text)

    def set_instance(self, model: Any, **_: Any) -> None:
        self._model = model

    def _keep_up(self, *_: Any, **__: Any) -> None:
        """Each solve reads the model anew, and loads its solution."""

    add_constraint = remove_constraint = add_var = update_var = set_objective = _keep_up
    load_vars = load_duals = set_executable = _keep_up

    def solve(self, model: Any = None, **keywords: Any) -> Any:
        own = {**_parsed(keywords.get("options_string", "")), **(keywords.get("options") or {})}
        settings = {**self.config, **self.options, **keywords, **own}
        return self._solve(self._model if model is None else model, self.name, settings)


def _parsed(options: str) -> dict[str, str]:
    return dict(option.partition("=")[::2] for option in options.split())


class _Results(SolverResults):  # type: ignore[misc]
    """Their solution is in the model already."""


def load_from(original: Any, solutions: Any, results: Any, *arguments: Any, **keywords: Any) -> None:
    if not isinstance(results, _Results):
        original(solutions, results, *arguments, **keywords)


def results_of(result: SolverResult, formulation: Formulation) -> Any:
    results = _Results()
    solver, problem = results.solver, results.problem
    stopped = (SolverStatus.warning, TerminationCondition.other)
    solver.status, solver.termination_condition = _ENDINGS.get(result.status, stopped)
    solver.name, solver.message, solver.termination_message = result.solver, result.status, result.status
    solver.time = solver.wallclock_time = solver.user_time = 0.0  # output stays the same from run to run
    problem.number_of_variables = len(formulation.variables)
    problem.number_of_constraints = len(formulation.constraints)
    if result.objective is not None:
        ends = result.objective, result.objective if result.bound is None else result.bound
        problem.lower_bound, problem.upper_bound = min(ends), max(ends)
        results.solution.insert(Solution())
    return results
