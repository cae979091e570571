"""What a label's digits say: whether it is an answer rounded, and how easily it is hit by chance."""

from collections.abc import Iterable
from decimal import Decimal

from reloop.benchmarks.items import Label
from reloop.benchmarks.scoring import score
from reloop.runner.job import Execution

DECOYS = 20
"""How many neighbours of a label, each as round as it is, stand in for labels that are surely not meant."""

_PRECISE_DIGITS = 4
_UNIT_FACTORS = (60, 3600, *(10**power for power in range(1, 10)))


def digits(value: float) -> int:
    """Significant ones: 1200 has two."""
    return len(_decimal(value).as_tuple().digits) if value else 0


def grain(value: float) -> float:
    """What the last significant digit is worth: 100 for 1200."""
    return float(Decimal(1).scaleb(int(_decimal(value).as_tuple().exponent)))


def _decimal(value: float) -> Decimal:
    return Decimal(f"{value:.12g}").normalize()


def matches(answer: float | None, label: Label) -> bool:
    return answer is not None and score("optimal", answer, label) == "correct"


def rounding(answer: float, label: Label) -> str | None:
    """How the answer becomes the label, if dropping its last digits does that."""
    if not label.value or label.bound not in (None, label.value):
        return None
    step = min(grain(label.value), 1.0)
    places, excess = abs(label.value) / step, abs(answer) - abs(label.value)
    # Below these sizes, too many wrong answers lie as near.
    if places >= 10 and abs(answer - label.value) <= step * 0.500001:
        return "rounded"
    if places >= 100 and answer * label.value > 0 and 0 < excess < step * 0.999:
        return "cut off"
    return None


def is_precise(label: Label) -> bool:
    """It has decimals, and so many digits that only its own optimum would round to it."""
    return bool(label.value and grain(label.value) < 1 and digits(label.value) >= _PRECISE_DIGITS)


def gives(answer: float | None, label: Label) -> bool:
    return matches(answer, label) or bool(answer and is_precise(label) and rounding(answer, label))


def reaches(result: Execution, label: Label) -> bool:
    """The optimum is proven to be the label: a plan that a time limit left there does not count."""
    if label.no_optimum:
        return score(result.status, result.solver_objective, label) == "correct"
    proven = result.status == "optimal" or gives(result.bound, label)
    return proven and gives(result.solver_objective, label)


def unit_factor(answer: float, label: Label) -> float | None:
    """The change of unit that turns the answer into the label."""
    if not label.value:
        return None
    for factor in _UNIT_FACTORS:
        # 300 for 30 is as likely another plan's value as another unit.
        if factor < 100 and digits(label.value) < 2:
            continue
        for scale in (factor, 1 / factor):
            if gives(answer * scale, label):
                return scale
    return None


def decoys_hit(optima: Iterable[float], label: Label) -> int:
    """How many of the label's neighbours these optima would have "proved" just as well."""
    if not label.value:
        return DECOYS
    width = label.tolerance * abs(label.value)
    step = max(grain(label.value), 2 * width)
    hit = set()
    for optimum in optima:
        place = round((optimum - label.value) / step)
        if 0 < abs(place) <= DECOYS // 2 and abs(optimum - label.value - place * step) <= width:
            hit.add(place)
    return len(hit)
