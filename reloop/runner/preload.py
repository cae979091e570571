"""Pays once for what every fork would otherwise load."""

import importlib
import re

from reloop.formulation import Formulation
from reloop.runner import libraries
from reloop.runner.job import Job, Probe, RunnerRequest

_HEAVY_MODULES = {
    "numpy": "numpy",
    "pandas": "pandas",
    "scipy": "scipy.sparse",
    "addMVar": "scipy.sparse",
    "read_excel": "openpyxl",
}
"""By a word in the program."""
_NAMES = sorted({*_HEAVY_MODULES, *libraries.NAMES})
_PARTS = ("cp_model", "pywraplp", "scipy.optimize", "scipy import optimize")
"""Words for which an adapter loads more of its library."""


def preload(request: RunnerRequest) -> None:
    job = request.job
    if any(run.formulation for run in job.runs):
        importlib.import_module("reloop.formulation.highs")
    for name in _named(job.code):
        if name in _HEAVY_MODULES:
            importlib.import_module(_HEAVY_MODULES[name])
    libraries.preload(request)


def template(job: Job) -> Job:
    """A job that needs the same libraries, and holds nothing else of this one. A warm process preloads it."""
    needs_highs = any(run.formulation for run in job.runs)
    last = Probe(formulation=Formulation(()) if needs_highs else None)
    words = _named(job.code) + [part for part in _PARTS if part in job.code]
    # With several runs, as an adapter prepares more for those.
    return Job(" ".join(words), probes=(Probe(), last), large=job.large)


def _named(code: str) -> list[str]:
    return [name for name in _NAMES if name in code and re.search(rf"\b{name}\b", code)]
