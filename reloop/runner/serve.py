"""Reads one job from standard input and writes a line of JSON for each of its executions.

Standard input stays open for as long as the job's owner lives.
"""

import contextlib
import gc
import importlib
import json
import os
import signal
import sys
from functools import partial
from typing import Any

from . import candidate, kernel
from .fork import OwnerGone, supervise
from .scratch import scratch_folder

_WORTH_SCIPY = 10_000_000
"""Bytes of snapshots in one job. For fewer, reading row by row is quicker than importing SciPy."""
_YOUNG_OBJECTS = 50_000
"""Between collections. Building a model makes many objects, and next to no cycles."""


def _protect_self() -> None:
    # As process 1, the runner then receives no signal from a candidate.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    kernel.protect_runner()


def _preload(job: dict[str, Any]) -> None:
    """Pay once for what every fork would otherwise load."""
    for module in job["preload"]:
        with contextlib.suppress(ImportError):
            importlib.import_module(module)
    # A licence server's session may not survive a fork.
    if job["licence"] is None and not candidate.start_gurobi() and len(job["executions"]) > 2:
        candidate.warm_up()


def _prepare_for_more(job: dict[str, Any], snapshot: bytes) -> None:
    """The job's program has compiled and run within its limits, so it is safe to compile here."""
    if len(job["executions"]) > 2:
        candidate.compiled(job["code"])
    if len(snapshot) * len(job["executions"]) > _WORTH_SCIPY:
        importlib.import_module("scipy.sparse")


def _run_all(job: dict[str, Any]) -> None:
    gc.set_threshold(_YOUNG_OBJECTS)
    _preload(job)
    baseline = b""
    for execution in job["executions"]:
        gc.freeze()  # a fork's collector would copy every page that it visits
        with scratch_folder(job) as folder:
            result, snapshot = supervise(partial(candidate.run, job, execution, folder, baseline), job)
        if execution["base"]:
            baseline = snapshot
        print(json.dumps(result), flush=True)
        if execution["code"] is None and (snapshot or "solver_objective" in result):
            _prepare_for_more(job, snapshot)


def serve() -> None:
    _protect_self()
    line = sys.stdin.buffer.readline()
    with contextlib.suppress(OwnerGone, BrokenPipeError):
        if line.endswith(b"\n"):
            _run_all(json.loads(line))
    os._exit(0)  # an orderly shutdown of the solvers would cost more than a small job
