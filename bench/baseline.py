"""How this field's harnesses run a program: in a new, unsandboxed interpreter for every execution."""

import copy
import json
import math
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from bench.measurement import CannotMeasure
from reloop.runner.job import Job, Probe

THROUGH_MPS = """
import gurobipy, highspy

def optimize(model):
    model.write("model.mps")
    highs = highspy.Highs()
    for name, value in (("output_flag", False), ("threads", 1), ("time_limit", 55.0)):
        highs.setOptionValue(name, value)
    highs.readModel("model.mps")
    highs.run()
    print("solver called")
    if highs.getModelStatus() == highspy.HighsModelStatus.kOptimal:
        print("objective:", highs.getObjectiveValue())
    raise SystemExit

gurobipy.Model.optimize = optimize
"""
"""Put before a program, this hands its model to HiGHS as an MPS file, and reads back only the objective."""

ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


def outputs(job: Job, preamble: str = "") -> list[str]:
    """What the program prints unchanged, and then for each probe."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "gurobi.env").write_text("Threads 1\nOutputFlag 0\n")
        return [_output(job, probe, preamble, Path(folder)) for probe in (Probe(), *job.probes)]


def require_same(ours: Sequence[float | None], printed: Sequence[str]) -> None:
    """A ratio means something only if both sides found the same objectives."""
    for objective, output in zip(ours, printed, strict=True):
        numbers = re.findall(r"(?m)^objective: (\S+)$", output)
        theirs = float(numbers[-1]) if numbers else None
        if None in (objective, theirs):
            same = objective == theirs
        else:
            same = math.isclose(objective, theirs, rel_tol=1e-3, abs_tol=1e-6)
        if not same:
            raise CannotMeasure(f"ReLoop found {objective} where the baseline found {theirs}")


def _output(job: Job, probe: Probe, preamble: str, folder: Path) -> str:
    data = copy.deepcopy(job.data)
    for (*parents, last), value in probe.edits:
        container = data
        for key in parents:
            container = container[key]
        container[last] = value
    source = f"import json\ndata = json.loads({json.dumps(data)!r})\n{preamble}\n{probe.code or job.code}"
    (folder / "program.py").write_text(source, encoding="utf-8")
    command, variables = [sys.executable, "program.py"], {"PATH": os.defpath, **ONE_THREAD}
    return subprocess.run(command, cwd=folder, env=variables, capture_output=True, text=True).stdout
