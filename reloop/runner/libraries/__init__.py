"""One adapter for each modelling library, in a module named as the library is imported.

An adapter has `install(watcher)`, which makes each of the library's solves a call of `watcher.observe`.
It may have `preload(request)`, for work that the forks of one job can share.
"""

import re
from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from reloop.runner.hooks import hidden, when_imported
from reloop.runner.job import RunnerRequest

if TYPE_CHECKING:
    from reloop.runner.watch import Watcher

_HERE = Path(__file__).parent
NAMES = sorted({entry.stem for entry in _HERE.iterdir()} - {"__init__", "__pycache__", "call", "common"})
_SOLVERS = ("coptpy", "gurobipy", "ortools")
_UNUSED = {"pulp": (*_SOLVERS, "pyscipopt"), "cvxpy": _SOLVERS}
"""These libraries load every solver that is installed, though their adapters will use none of them."""


def install(watcher: "Watcher") -> None:
    watcher.adapted.update(NAMES)
    for name in NAMES:
        when_imported(name, partial(_install, name, watcher), _UNUSED.get(name, ()))


def preload(request: RunnerRequest) -> None:
    for name in NAMES:
        if re.search(rf"\b{name}\b", request.job.code):
            try:
                with hidden(_UNUSED.get(name, ())):
                    adapter = import_module(f"{__name__}.{name}")
            except ImportError:  # the program will meet this too, and is then answered for
                continue
            prepare: Callable[[RunnerRequest], None] | None = getattr(adapter, "preload", None)
            if prepare:
                prepare(request)


def _install(name: str, watcher: "Watcher") -> None:
    import_module(f"{__name__}.{name}").install(watcher)
