"""One program or one problem at a time, with no Ray."""

import asyncio
import json
from collections.abc import Coroutine, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import Any

from reloop.api.includes import read_includes
from reloop.api.judging import Witnesses
from reloop.api.result import Coverage, Result
from reloop.api.solving import solved
from reloop.api.verifying import verified
from reloop.config import load_single
from reloop.errors import InputError, ReLoopError
from reloop.inputs import MAX_PROBLEM, MAX_PROGRAM, check_data, read_text, too_large
from reloop.method.checks.structure import Solved
from reloop.method.findings import Check, Finding
from reloop.method.problem import Problem
from reloop.method.replies import find_program
from reloop.method.stage import Stage
from reloop.method.verdicts.checker import Checker
from reloop.method.workbench import Workbench
from reloop.models import has_replies_for
from reloop.runner.job import Job
from reloop.training import Grade, Grader

__all__ = [
    "Check",
    "Coverage",
    "Finding",
    "Grade",
    "Grader",
    "ReLoopError",
    "Result",
    "Solved",
    "Stage",
    "Workbench",
    "find_program",
    "solve",
    "verify",
]


def verify(
    program: str | Path,
    *,
    data: dict[str, Any] | None = None,
    checks: Sequence[Check] = (),
    problem: str | Path | None = None,
    include: Sequence[str | Path] = (),
    settings: Sequence[str] = (),
    against: str | Path | None = None,
    checker: str | Path | None = None,
) -> Result:
    """Run a gurobipy program in a sandbox, and test the model that it builds.

    A `str` is the text itself, and a `Path` a file that holds it. `settings` are the command
    line's `key=value` words. With `problem`, the model that they name lists further checks.
    `against`, a second program, and `checker`, which defines `violations(x)`, give it a verdict.
    """
    config = load_single(settings)
    code = _text(program, "the program", MAX_PROGRAM)
    files = read_includes(include, program.parent if isinstance(program, Path) else Path())
    statement = None if problem is None else _problem(problem, data)
    job = Job(code, _checked(data), files=files)
    second = None if against is None else replace(job, code=_text(against, "the second program", MAX_PROGRAM))
    judge = None if checker is None else Checker(_text(checker, "the checker", MAX_PROGRAM), job.data, files)
    return _wait(verified(job, checks, statement, config, Witnesses(second, judge)))


def solve(problem: str | Path, *, data: dict[str, Any] | None = None, settings: Sequence[str] = ()) -> Result:
    """Have a model write a program for the problem; then test and repair it.

    `settings` must name the model, as in `["model=claude-opus-4-6"]`.
    """
    config = load_single(settings)
    # A replay recorded for another tester has no second program.
    if not config.model or has_replies_for(config.verifier or config.model, "second"):
        config = load_single(settings, ablation="cross")
    return _wait(solved(_problem(problem, data), config))


def _problem(problem: str | Path, data: dict[str, Any] | None) -> Problem:
    name = problem.stem if isinstance(problem, Path) else "0"
    return Problem(name, _text(problem, "the problem", MAX_PROBLEM).strip(), _checked(data))


def _text(source: str | Path, what: str, limit: int) -> str:
    text = read_text(source, limit) if isinstance(source, Path) else source
    if len(text) > limit:
        raise too_large(what, limit)
    if not text.strip():
        raise InputError(f"{source if isinstance(source, Path) else what} is empty")
    return text


def _checked(data: dict[str, Any] | None) -> dict[str, Any] | None:
    """As a sandbox will see it: tuples, for one, become lists."""
    if data is None:
        return None
    if not isinstance(data, dict):
        raise InputError("data must be a dict")
    check_data(data)
    return dict(json.loads(json.dumps(data)))


def _wait(work: Coroutine[Any, Any, Result]) -> Result:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        with ThreadPoolExecutor(1) as thread:  # a notebook's own loop is running in this one
            return thread.submit(asyncio.run, work).result()
    return asyncio.run(work)
