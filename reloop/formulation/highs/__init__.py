"""Solves a formulation with HiGHS. It loads NumPy and SciPy, so import it only where it is used."""

from reloop.formulation.highs.conflict import find_conflict
from reloop.formulation.highs.engine import Limits, Solution, limits
from reloop.formulation.highs.linearise import solve

__all__ = ["Limits", "Solution", "find_conflict", "limits", "solve"]
