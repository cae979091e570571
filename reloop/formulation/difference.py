"""What two programs' formulations share, though they may name and order things differently."""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass

from reloop.formulation import OPPOSITE, Formulation, General, Row
from reloop.formulation.outline import is_unnamed, outline


@dataclass(frozen=True)
class Difference:
    columns: dict[int, int]
    """The new position of each old variable that is still there."""
    removed: tuple[int, ...]
    """Positions in the old constraints of those that the new lack."""
    added: tuple[int, ...]
    """Positions in the new constraints of those that the old lacked."""
    reversed: tuple[int, ...]
    """Those of `added` that are a removed one with another sense."""
    other_objective: bool
    """The objective's nonlinear parts differ."""


def difference(old: Formulation, new: Formulation) -> Difference:
    columns, same = _matched_columns(old, new), {column: column for column in range(len(new.variables))}
    old_keys = [_key(constraint, columns) for constraint in old.constraints]
    new_keys = [_key(constraint, same) for constraint in new.constraints]
    removed, added = _unmatched(old_keys, new_keys), _unmatched(new_keys, old_keys)
    without_sense = {old_keys[position][1:] for position in removed}
    turned = tuple(position for position in added if new_keys[position][1:] in without_sense)
    old_parts = [_key(part, columns) for part in old.objective_parts]
    return Difference(
        columns, removed, added, turned, old_parts != [_key(p, same) for p in new.objective_parts]
    )


def is_same(one: float, other: float) -> bool:
    """But for the order of arithmetic."""
    return math.isclose(one, other, rel_tol=1e-9, abs_tol=1e-12)


def _matched_columns(old: Formulation, new: Formulation) -> dict[int, int]:
    """By name; then each family that is left goes with the first of the same size."""
    old_names, new_names = _unique_names(old), _unique_names(new)
    columns = {column: new_names[name] for name, column in old_names.items() if name in new_names}
    taken = set(columns.values())
    unmatched: dict[int, list[list[int]]] = defaultdict(list)
    for family in outline(new).families:
        members = [column for column in family.members if column not in taken]
        unmatched[len(members)].append(members)
    for family in outline(old).families:
        members = [column for column in family.members if column not in columns]
        if members and unmatched[len(members)]:
            columns.update(zip(members, unmatched[len(members)].pop(0), strict=True))
    return columns


def _unique_names(formulation: Formulation) -> dict[str, int]:
    names = [variable.name for variable in formulation.variables]
    counts = Counter(names)
    return {name: column for column, name in enumerate(names) if counts[name] == 1 and not is_unnamed(name)}


def _key(constraint: Row | General, columns: dict[int, int]) -> tuple[object, ...]:
    """Its sense, then the rest. `a <= b` and `b >= a` have the same."""
    if isinstance(constraint, General):
        variables = tuple(columns.get(column, -1) for column in constraint.variables)
        return (
            constraint.kind,
            variables,
            constraint.numbers,
            constraint.row and _key(constraint.row, columns),
        )
    terms = sorted((columns.get(column, -1), factor) for column, factor in constraint.terms.items())
    sign = -1 if terms and terms[0][1] < 0 else 1
    sense = constraint.sense if sign > 0 else OPPOSITE[constraint.sense]
    numbers = [f"{sign * factor:.9g}" for _, factor in terms]
    return sense, *(column for column, _ in terms), *numbers, f"{sign * constraint.rhs + 0.0:.9g}"


def _unmatched(keys: list[tuple[object, ...]], others: list[tuple[object, ...]]) -> tuple[int, ...]:
    known = set(others)
    return tuple(position for position, key in enumerate(keys) if key not in known)
