"""Executes a program in this process and says how it ended."""

import functools
import linecache
import os
import random
import re
import sys
import tempfile
import traceback
import types
from itertools import groupby
from pathlib import Path
from typing import Any

import gurobipy as gp

from .fork import Report
from .origins import FILENAME
from .refusals import no_licence, refusal
from .scratch import LICENCE
from .watch import Watcher

_MAX_EVIDENCE = 3000
_OUT_OF_MEMORY = 10001


@functools.cache
def start_gurobi() -> gp.GurobiError | None:
    """Open the default environment, keeping its banner out of the results."""
    kept, null = os.dup(1), os.open(os.devnull, os.O_WRONLY)
    os.dup2(null, 1)
    try:
        gp.setParam("OutputFlag", 0)
    except gp.GurobiError as error:
        return error
    finally:
        sys.stdout.flush()
        os.dup2(kept, 1)
        os.close(kept)
        os.close(null)
    return None


def warm_up() -> None:
    """Solve a model of our own, so that no fork repeats what Python and Gurobi do on first use."""
    with gp.Model() as model:
        model.Params.Threads = 1  # threads do not survive a fork
        x = model.addVars(2, ub=1, vtype="I", name="x")
        model.addConstrs((gp.quicksum(x.values()) + 2 * x[i] >= 1 for i in x), name="row")
        model.setObjective(x.sum())
        model.optimize()


@functools.lru_cache(1)
def compiled(source: str) -> types.CodeType:
    return compile(source, FILENAME, "exec", dont_inherit=True)


def run(
    job: dict[str, Any], execution: dict[str, Any], folder: Path, baseline: bytes, report: Report
) -> None:
    _move_in(folder, job)
    if error := start_gurobi():
        report.finish(no_licence(error))
    source = job["code"] if execution["code"] is None else execution["code"]
    try:
        program = compiled(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as problem:
        evidence = "".join(traceback.format_exception_only(problem))
        report.finish({"status": "syntax_error", "evidence": evidence[-_MAX_EVIDENCE:].strip()})
    linecache.cache[FILENAME] = (len(source), None, source.splitlines(keepends=True), FILENAME)
    watcher = Watcher(job, execution, baseline, report)
    watcher.install()
    report.finish(watcher.conclude(_execute(program, _edited(job["data"], execution["edits"]), folder)))


def _move_in(folder: Path, job: dict[str, Any]) -> None:
    os.chdir(folder)
    os.environ["HOME"] = os.environ["TMPDIR"] = tempfile.tempdir = str(folder)
    if job["licence"] is not None:
        os.environ["GRB_LICENSE_FILE"] = str(folder.parent / LICENCE)
    sys.path.insert(0, str(folder))
    sys.argv = [FILENAME]
    random.seed(job["seed"])


def _edited(data: Any, edits: list[tuple[list[Any], Any]]) -> Any:
    for (*parents, last), value in edits:
        container = data
        for key in parents:
            container = container[key]
        container[last] = value
    return data


def _execute(program: types.CodeType, data: Any, folder: Path) -> dict[str, Any] | None:
    """Run as a script would. Returns the failure, if there is one."""
    module = sys.modules["__main__"] = types.ModuleType("__main__")
    module.__file__ = FILENAME
    if data is not None:
        vars(module)["data"] = data
    try:
        exec(program, vars(module))
    except SystemExit as stop:
        if stop.code not in (None, 0):
            return _failure(stop, folder)
    except BaseException as error:
        return _failure(error, folder)
    return None


def _failure(error: BaseException, folder: Path) -> dict[str, Any]:
    if refused := refusal(error):
        return refused
    code = error.errno if isinstance(error, gp.GurobiError) else None
    if isinstance(error, MemoryError) or code == _OUT_OF_MEMORY:
        return {"status": "out_of_memory", "evidence": "The program ran out of memory."}
    return {"status": "runtime_error", "evidence": _traceback(error, folder)}


def _traceback(error: BaseException, folder: Path) -> str:
    """The program's own frames, with nothing that differs from one run or machine to the next."""
    frames = [
        f"line {frame.lineno}: {frame.line}\n"
        for frame in traceback.extract_tb(error.__traceback__)
        if frame.filename == FILENAME
    ]
    message = "".join(traceback.format_exception_only(error)).replace(f"{folder}/", "")
    frames = [line for line, _ in groupby(frames)]  # a comprehension has a frame only before Python 3.12
    text = "".join(frames[-5:])[-_MAX_EVIDENCE:] + message[:_MAX_EVIDENCE]
    return re.sub(r" at 0x[0-9a-f]+", "", text).strip()
