"""Reads one job from standard input and writes a line of JSON for each of its executions.

Standard input stays open for as long as the job's owner lives.
"""

import contextlib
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


def _protect_self() -> None:
    # As process 1, the runner then receives no signal from a candidate.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    kernel.protect_runner()


def _preload(job: dict[str, Any]) -> None:
    """Pay once for what every fork would otherwise load."""
    for module in job["preload"]:
        with contextlib.suppress(ImportError):
            importlib.import_module(module)
    if job["licence"] is None:  # a licence server's session may not survive a fork
        candidate.start_gurobi()


def _run_all(job: dict[str, Any]) -> None:
    _preload(job)
    baseline = b""
    for execution in job["executions"]:
        with scratch_folder(job) as folder:
            result, snapshot = supervise(partial(candidate.run, job, execution, folder, baseline), job)
        if execution["base"]:
            baseline = snapshot
        print(json.dumps(result), flush=True)


def serve() -> None:
    _protect_self()
    line = sys.stdin.buffer.readline()
    with contextlib.suppress(OwnerGone, BrokenPipeError):
        if line.endswith(b"\n"):
            _run_all(json.loads(line))
    os._exit(0)  # an orderly shutdown of the solvers would cost more than a small job
