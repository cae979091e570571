"""SciPy's `optimize`, which most programs that import SciPy never load."""

from importlib import import_module

from reloop.runner.hooks import when_imported
from reloop.runner.job import RunnerRequest
from reloop.runner.watch import Watcher

_ADAPTER = f"{__name__}.optimize"


def preload(request: RunnerRequest) -> None:
    if any(words in request.job.code for words in ("scipy.optimize", "scipy import optimize")):
        import_module(_ADAPTER)


def install(watcher: Watcher) -> None:
    when_imported("scipy.optimize", lambda: import_module(_ADAPTER).install(watcher))
