"""The sandbox, as the method sees it."""

import math
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

from reloop.method.outline import Change, Outline

Mode = Literal["solve", "build", "integer"]
"""Solve as written; stop at the last solve and look at the model; or solve it in whole numbers."""

NO_OPTIMUM = ("infeasible", "unbounded")


@dataclass(frozen=True)
class Probe:
    """One more execution of a job's program, with something changed."""

    edits: tuple[tuple[tuple[str | int, ...], Any], ...] = ()
    """Places in `data`, each with its new value."""
    code: str | None = None
    """Runs instead of the job's program."""
    mode: Mode = "solve"


@dataclass(frozen=True)
class Job:
    code: str
    data: dict[str, Any] | None = None
    probes: tuple[Probe, ...] = ()
    mode: Mode | None = "solve"
    """How the unchanged program runs before the probes; None leaves it out."""
    solves: int = 1
    """How often the program calls `optimize`, for the modes that look at the last call."""
    large: bool = False
    """It has needed HiGHS before, which is then loaded once for all executions."""
    files: dict[str, str] = field(default_factory=dict)
    """Files for the working folder: relative path to content in base64."""
    traced: bool = True
    """Note the lines that make the unchanged program's model, for its outline or its IIS."""


@dataclass(frozen=True)
class Execution:
    status: str
    solver_objective: float | None = None
    printed_objective: float | None = None
    bound: float | None = None
    """The proven bound of an integer model, or the dual objective of a linear one."""
    evidence: str = ""
    """Why it failed: a traceback, an IIS or a ray. Free of timings, as it goes into prompts."""
    output: str = ""
    values: dict[str, float] = field(default_factory=dict)
    """The variables that are not zero; in a sweep, the first 200."""
    nonzeros: int = 0
    fractional: dict[str, float] = field(default_factory=dict)
    """A few continuous variables whose values are not whole."""
    solver: str | None = None
    solves: int = 0
    seconds: float = 0.0
    outline: Outline | None = None
    change: Change | None = None

    @property
    def solved(self) -> bool:
        return self.solver_objective is not None

    @property
    def objective(self) -> float | None:
        """The program's answer."""
        if self.solved and self.printed_objective is not None:
            return self.printed_objective
        return self.solver_objective

    @property
    def prints_another_objective(self) -> bool:
        """By more than rounding for display explains."""
        return not math.isclose(self.objective or 0, self.solver_objective or 0, rel_tol=1e-5, abs_tol=0.005)


@dataclass(frozen=True)
class Executions:
    base: Execution
    probes: tuple[Execution, ...] = ()


class Sandbox(Protocol):
    async def run(self, job: Job) -> Executions:
        """Run a job in a fresh sandbox. Only a fault of the infrastructure raises."""
        ...
