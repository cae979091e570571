"""Stands between a program and `Model.optimize`, and reads each result off the solver."""

from typing import Any

import gurobipy as gp
from gurobipy import GRB

from . import solution
from .diagnose import Failed
from .fork import Report
from .origins import Origins
from .refusals import refusal
from .solver import Solver

_NO_OPTIMUM = (GRB.INFEASIBLE, GRB.INF_OR_UNBD, GRB.UNBOUNDED)
_INTEGER_SECONDS = 10


class Watcher:
    def __init__(self, job: dict[str, Any], execution: dict[str, Any], baseline: bytes, report: Report):
        self._job, self._execution, self._baseline, self._report = job, execution, baseline, report
        self._solver = Solver(job)
        self._origins = Origins()
        self._last: dict[str, Any] | None = None
        self._failed: Failed | None = None
        self._built: dict[str, Any] = {}
        self._fingerprints: list[int] = []

    def install(self) -> None:
        def optimize(model: Any, callback: Any = None, wheres: Any = None) -> None:
            self._optimize(model, callback, {} if wheres is None else {"wheres": wheres})

        if self._execution["base"] and self._job["traced"]:
            self._origins.install()
        gp.Model.optimize = gp.Model.optimizeAsync = optimize  # type: ignore[method-assign,assignment]

    def conclude(self, failure: dict[str, Any] | None) -> dict[str, Any]:
        """The execution's result, given how the program ended."""
        if failure and "refusal" in failure:
            return failure
        if self._built:
            return self._counted(self._built if failure is None or self._failed else failure)
        if self._failed:  # outranks the exception that reading ObjVal then raises
            return self._counted(self._diagnosed(self._failed))
        if self._last and "solver_objective" not in self._last:
            return self._counted(self._last)
        nothing = {"status": "no_solve", "evidence": "The program never called optimize() on a model."}
        return self._counted(failure or self._last or nothing)

    def _counted(self, result: dict[str, Any]) -> dict[str, Any]:
        return {**result, "solver": self._solver.used, "solves": self._solver.calls}

    def _optimize(self, model: Any, callback: Any, options: dict[str, Any]) -> None:
        mode, is_last = self._execution["mode"], self._solver.calls + 1 >= self._job["solves"]
        if mode == "build":
            self._built = self._inspect(model, callback is not None)
            if self._job["solves"] == 1:  # with several, changed data may change how many there are
                self._report.finish(self._counted(self._built))
        if mode == "integer" and is_last:
            solution.make_integer(model)
            model.Params.TimeLimit = min(model.Params.TimeLimit, _INTEGER_SECONDS)
        self._solve(model, callback, **options)
        if model.Status in _NO_OPTIMUM:
            self._failed = Failed(model, self._origins)
        else:
            self._last = solution.read(model, self._job["values"] if self._execution["base"] else 0)
            self._failed = None
        if mode == "integer" and is_last:
            self._report.finish(self.conclude(None))

    def _solve(self, model: Any, callback: Any = None, **options: Any) -> None:
        """A refusal ends the execution at once, so that a program's `except` cannot hide it."""
        try:
            self._solver.optimize(model, callback, **options)
        except BaseException as error:
            if refused := refusal(error):
                self._report.finish(refused)
            raise

    def _diagnosed(self, failed: Failed) -> dict[str, Any]:
        status = failed.resolve(self._solve)
        self._report.so_far(self._counted({"status": status, "evidence": f"The model is {status}."}))
        if not self._execution["base"]:
            return {"status": status}
        return {"status": status, "evidence": failed.explain(self._solve, self._solver.seconds_left)}

    def _inspect(self, model: Any, has_callback: bool) -> dict[str, Any]:
        # Preloaded for the jobs that need them, and a tenth of the start of any other.
        from .compare import compare
        from .outline import outline
        from .snapshot import Snapshot

        snapshot = Snapshot.of(model, earlier=self._fingerprints)
        self._fingerprints = [*self._fingerprints, model.Fingerprint]
        if self._execution["base"]:
            self._report.snapshot(snapshot.pack())
        if self._execution["base"] and self._job["traced"]:
            return {"status": "built", "outline": outline(snapshot, model, self._origins, has_callback)}
        if not self._baseline:
            return {"status": "built"}
        return {"status": "built", "change": compare(Snapshot.unpack(self._baseline), snapshot)}
