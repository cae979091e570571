"""OR-Tools. Its two modelling interfaces are loaded and adapted apart."""

from functools import partial
from importlib import import_module

from reloop.runner.hooks import when_imported
from reloop.runner.job import RunnerRequest
from reloop.runner.watch import Watcher

_INTERFACES = {"pywraplp": "ortools.linear_solver.pywraplp", "cp_model": "ortools.sat.python.cp_model"}


def preload(request: RunnerRequest) -> None:
    for name in _INTERFACES:
        if name in request.job.code:
            import_module(f"{__name__}.{name}")


def install(watcher: Watcher) -> None:
    for name, module in _INTERFACES.items():
        when_imported(module, partial(_install, name, watcher))


def _install(name: str, watcher: Watcher) -> None:
    import_module(f"{__name__}.{name}").install(watcher)
