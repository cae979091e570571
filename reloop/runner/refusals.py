"""Tells what a solver or its licence refuses from what a program gets wrong."""

import sys
from typing import Any

import gurobipy as gp

TOO_LARGE = 10010
_NO_LICENCE, _NO_FREE_SESSION = 10009, 10030


def no_licence(error: gp.GurobiError) -> dict[str, Any]:
    return {"status": "licence", "refusal": f"Gurobi's licence was refused: {error}", "permanent": False}


def refusal(error: BaseException) -> dict[str, Any] | None:
    """The result to report, if `error` is not the program's fault."""
    if isinstance(error, gp.GurobiError):
        if error.errno == TOO_LARGE:
            message = "the model is too large for this Gurobi licence: pass solver=highs or sandbox.licence"
            return {"status": "licence", "refusal": message, "permanent": True}
        return no_licence(error) if error.errno in (_NO_LICENCE, _NO_FREE_SESSION) else None
    highs = sys.modules.get(f"{__package__}.highs")  # too heavy to import only to ask
    if highs and isinstance(error, highs.Unsupported):
        return {"status": "unsupported", "refusal": str(error), "permanent": True}
    return None
