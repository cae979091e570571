"""The packages that a program may import, in every kind of sandbox."""

import contextlib
from functools import cache
from importlib.metadata import PackageNotFoundError, version

SOLVERS = ("coptpy", "cvxpy", "gurobipy", "highspy", "ortools", "pulp", "pyomo", "pyscipopt")
_OTHERS = ("numpy", "openpyxl", "pandas", "scipy")
_NEEDED_BY = {"pyomo": ("packaging",), "cvxpy": ("clarabel", "osqp", "scs")}
"""What Pyomo imports without requiring it, and the solvers that cvxpy's numbers depend on."""


@cache
def installed() -> dict[str, str]:
    """Their versions on this machine, by name. An optional library is there only if it is installed."""
    found = _versions((*SOLVERS, *_OTHERS))
    for library, needs in _NEEDED_BY.items():
        if library in found:
            found |= _versions(needs)
    return dict(sorted(found.items()))


def _versions(names: tuple[str, ...]) -> dict[str, str]:
    found = {}
    for name in names:
        with contextlib.suppress(PackageNotFoundError):
            found[name] = version(name)
    return found
