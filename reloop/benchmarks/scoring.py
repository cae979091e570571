"""Whether an answer matches its label, by our rule or another paper's."""

import math
from typing import Literal

from reloop.benchmarks.items import Label
from reloop.errors import InputError
from reloop.inputs import nearest
from reloop.runner.job import NO_OPTIMUM

Score = Literal["correct", "wrong", "failed", "unscored"]

RULES = ("reloop", "sirl", "optmath", "orlm")
NO_OPTIMUM_VALUES = (-9999.0, -99999.0)
"""What published benchmarks write for a problem that is infeasible or unbounded."""


def score(
    status: str,
    objective: float | None,
    label: Label,
    *,
    rule: str = "reloop",
    tolerance: float | None = None,
) -> Score:
    """A program is solved exactly when it has an objective. `tolerance` replaces the rule's own."""
    if rule not in RULES:
        raise InputError(f"unknown rule {rule!r}. {nearest(rule, RULES)}")
    if label.no_optimum:
        if objective is not None:
            return "wrong"
        return "correct" if status in NO_OPTIMUM else "failed"
    if label.value is None:
        return "unscored"
    if objective is None:
        return "failed"
    if not math.isfinite(objective):
        return "wrong"
    if tolerance is None:
        tolerance = {"reloop": label.tolerance, "sirl": 1e-6}.get(rule, 0.05)
    low, high = sorted((label.value, label.value if label.bound is None else label.bound))
    reference = min(max(objective, low), high)
    return "correct" if _matches(objective, reference, rule, tolerance) else "wrong"


def _matches(answer: float, reference: float, rule: str, tolerance: float) -> bool:
    if rule == "reloop":
        return answer == reference or abs(answer - reference) / (abs(reference) or 1) < tolerance
    if rule == "sirl":
        return abs(answer - reference) / (abs(reference) + 1) <= tolerance
    return abs(round(answer, 0) - round(reference, 0)) / (abs(round(reference, 0)) or 1) <= tolerance
