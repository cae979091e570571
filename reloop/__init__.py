"""ReLoop's Python API. Only the names in `__all__` are public."""

from importlib import import_module

TYPE_CHECKING = False
if TYPE_CHECKING:
    from reloop.api import (
        Check,
        Coverage,
        Finding,
        Grade,
        Grader,
        ReLoopError,
        Result,
        Solved,
        Stage,
        Workbench,
        find_program,
        solve,
        verify,
    )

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


def __getattr__(name: str) -> object:
    # On first use: every sandbox and every `--help` imports this package.
    if name in __all__:
        return getattr(import_module("reloop.api"), name)
    raise AttributeError(f"module 'reloop' has no attribute {name!r}")
