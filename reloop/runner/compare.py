"""How a probe's model differs from the unchanged program's."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from .snapshot import Snapshot, digest

_MOST_MOVES = 20_000
_INFINITE = 1e30

Move = tuple[float, float]


def compare(old: Snapshot, new: Snapshot) -> dict[str, Any]:
    result: dict[str, Any] = {"digest": digest(tuple(new)), "changed": old != new}
    if old == new:
        return result
    if (len(old.costs), len(old.rhs)) != (len(new.costs), len(new.rhs)) or old.earlier != new.earlier:
        return {**result, "reshaped": True}
    rows = _changed_rows(old, new)
    costs = _differing(old.costs, new.costs)
    bounds = sorted({*_differing(old.lower, new.lower), *_differing(old.upper, new.upper)})
    others = _differing(old.other_rows, new.other_rows) if old.other_rows != new.other_rows else []
    effects = Counter(_row_effect(old, new, index) for index in rows)
    effects.update(_bound_effect(old, new, index) for index in bounds)
    effects.update(["mixed"] * (len(others) + len(_differing(old.types, new.types))))
    worse = [(new.costs[j] - old.costs[j]) * old.sense > 0 for j in costs]
    moves = [(a, b) for a, b in _moves(old, new) if a != b and max(abs(a), abs(b)) < _INFINITE]
    return {
        **result,
        **effects,
        "rows": rows + [len(old.rhs) + index for index in others],
        "bounds": bounds,
        "worsened": sum(worse),
        "improved": len(worse) - sum(worse),
        "objective": bool(costs)
        or (old.constant, old.other_objective) != (new.constant, new.other_objective),
        "feeds_objective": bool(others) or any(_feeds_objective(old, new, index) for index in rows),
        "ratios": list({round(b / a, 9) for a, b in moves if a})[:_MOST_MOVES],
        "steps": list({round(abs(b - a), 7) for a, b in moves})[:_MOST_MOVES],
    }


def _differing(old: list[Any], new: list[Any]) -> list[int]:
    if old == new:
        return []
    unmatched = range(min(len(old), len(new)), len(old))
    return [index for index, (a, b) in enumerate(zip(old, new, strict=False)) if a != b] + list(unmatched)


def _changed_rows(old: Snapshot, new: Snapshot) -> list[int]:
    changed = {*_differing(old.rhs, new.rhs), *_differing(old.senses, new.senses)}
    if (old.starts, old.columns, old.coefficients) != (new.starts, new.columns, new.coefficients):
        changed.update(index for index in range(len(old.rhs)) if old.row(index) != new.row(index))
    return sorted(changed)


def _moves(old: Snapshot, new: Snapshot) -> Iterator[Move]:
    """Every number of the model, before and after."""
    yield old.constant, new.constant
    pairs = [(old.costs, new.costs), (old.rhs, new.rhs), (old.lower, new.lower), (old.upper, new.upper)]
    if old.columns == new.columns:
        pairs.append((old.coefficients, new.coefficients))
    for before, after in pairs:
        if before != after:
            yield from zip(before, after, strict=True)


def _row_effect(old: Snapshot, new: Snapshot, index: int) -> str:
    """Whether the row now admits more solutions or fewer, where that follows from signs alone."""
    if old.senses[index] != new.senses[index]:
        return "mixed"
    if old.senses[index] == "=":
        return "equalities"
    before, after = old.row(index), new.row(index)
    moved = [j for j in before.keys() | after.keys() if before.get(j, 0) != after.get(j, 0)]
    # Where every coefficient moved, the parameter is a rate of use, not a limit.
    if any(old.lower[j] < 0 for j in moved) or (len(moved) == len(before) > 1):
        return "mixed"
    room = [new.rhs[index] - old.rhs[index], *(before.get(j, 0) - after.get(j, 0) for j in moved)]
    return _effect(room if old.senses[index] == "<" else [-gain for gain in room])


def _bound_effect(old: Snapshot, new: Snapshot, j: int) -> str:
    if old.lower[j] == old.upper[j]:
        return "equalities"
    sides = ((old.lower[j], new.lower[j]), (new.upper[j], old.upper[j]))
    return _effect([a - b for a, b in sides if a != b])


def _effect(gains: list[float]) -> str:
    return "loosened" if min(gains) >= 0 else "tightened" if max(gains) <= 0 else "mixed"


def _feeds_objective(old: Snapshot, new: Snapshot, index: int) -> bool:
    """Whether the row defines a quantity, as `total == cost * x` and `worst >= cost * x` do."""
    before, after = old.row(index), new.row(index)
    unmoved = {j: factor for j, factor in before.items() if after.get(j) == factor}
    if old.senses[index] == "=":
        # Next to moved coefficients, an unmoved one belongs to the variable being defined.
        return bool(unmoved)
    side = 1 if old.senses[index] == "<" else -1
    return any(
        factor * side * old.costs[j] * old.sense < 0 or j in old.other_objective[0]
        for j, factor in unmoved.items()
    )
