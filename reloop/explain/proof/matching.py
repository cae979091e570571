"""Which variable of one program is which of another, written by someone else for the same problem.

A wrong match costs a cause, but proves none: every edit made from one must still reach the label.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence

from reloop.formulation import Formulation
from reloop.formulation.outline import is_unnamed, outline

Keys = dict[int, Hashable]
"""Something about each variable, by its position."""


def match(own: Formulation, other: Formulation) -> dict[int, int]:
    """The own position of each of the other's variables that has one."""
    columns: dict[int, int] = {}
    own_marks, other_marks = _marks(own), _marks(other)
    own_costs, other_costs = _costs(own), _costs(other)
    _add_unique(columns, _named(own), _named(other))
    _add_families(columns, own, other)
    _add_unique(columns, dict(enumerate(own_marks)), dict(enumerate(other_marks)))
    _add_unique(columns, own_costs, other_costs)
    _add_unique(columns, _names(own), _names(other))
    _add_in_order(columns, own, other)
    return columns


def _add_unique(columns: dict[int, int], own: Keys, other: Keys) -> None:
    """Pair the free variables whose key no other free variable has."""
    taken = set(columns.values())
    own_by_key = _unique({column: key for column, key in own.items() if column not in taken})
    for key, column in _unique({c: key for c, key in other.items() if c not in columns}).items():
        if key in own_by_key:
            columns[column] = own_by_key[key]


def _unique(keys: Keys) -> dict[Hashable, int]:
    counts = Counter(keys.values())
    return {key: column for column, key in keys.items() if counts[key] == 1}


def _cost(formulation: Formulation, column: int) -> str:
    return f"{formulation.variables[column].cost * formulation.sign + 0.0:.9g}"


def _costs(formulation: Formulation) -> Keys:
    return {c: _cost(formulation, c) for c, variable in enumerate(formulation.variables) if variable.cost}


def _names(formulation: Formulation) -> Keys:
    return {c: v.name.lower() for c, v in enumerate(formulation.variables) if not is_unnamed(v.name)}


def _named(formulation: Formulation) -> Keys:
    """Names with costs, for the families whose names would also agree if one program counted from 1."""
    names = _names(formulation)
    keys: Keys = {}
    for family in outline(formulation).families:
        whole = hash(tuple((names.get(column), _cost(formulation, column)) for column in family.members))
        for column in family.members:
            if column in names:
                keys[column] = names[column], whole
    return keys


def _marks(formulation: Formulation) -> list[tuple[str, ...]]:
    """Each variable's cost, and the sizes of its coefficients with their rows' right-hand sides."""
    entries: list[list[str]] = [[] for _ in formulation.variables]
    for row in formulation.rows:
        for column, factor in row.terms.items():
            entries[column].append(f"{abs(factor):.6g} of {abs(row.rhs):.6g}")
    return [(_cost(formulation, column), *sorted(found)) for column, found in enumerate(entries)]


def _add_families(columns: dict[int, int], own: Formulation, other: Formulation) -> None:
    """Pair families by their indices, the pair whose members are most alike first."""
    own_marks, other_marks = _marks(own), _marks(other)
    own_families = _indexed_families(own, set(columns.values()))
    candidates = []
    for other_family in _indexed_families(other, set(columns)):
        for own_family in own_families:
            pairs = _pairs(own_family, other_family)
            likeness = sum(_likeness(own_marks[mine], other_marks[theirs]) for theirs, mine in pairs.items())
            share = likeness / max(len(own_family), len(other_family))
            candidates.append((share, pairs))
    taken = set(columns.values())
    for share, pairs in sorted(candidates, key=lambda candidate: -candidate[0]):
        if share >= 0.4 and taken.isdisjoint(pairs.values()) and columns.keys().isdisjoint(pairs):
            columns.update(pairs)
            taken.update(pairs.values())


def _pairs(own: dict[Hashable, int], other: dict[Hashable, int]) -> dict[int, int]:
    shared = {column: own[index] for index, column in other.items() if index in own}
    if len(own) == len(other) > len(shared):
        return dict(zip(other.values(), own.values(), strict=True))
    return shared


def _likeness(one: tuple[str, ...], other: tuple[str, ...]) -> float:
    """From 0 to 1: half for the cost, half for the coefficients."""
    shared = (Counter(one[1:]) & Counter(other[1:])).total()
    return (one[0] == other[0]) / 2 + shared / max(len(one) - 1, len(other) - 1, 1) / 2


def _indexed_families(formulation: Formulation, matched: set[int]) -> list[dict[Hashable, int]]:
    families = []
    for family in outline(formulation).families:
        if len(family.members) > 1 and matched.isdisjoint(family.members):
            indices = _indices([formulation.variables[column].name for column in family.members])
            distinct = len(set(indices)) == len(indices)
            keys: Sequence[Hashable] = indices if distinct else range(len(indices))
            families.append(dict(zip(keys, family.members, strict=True)))
    return families


def _indices(names: list[str]) -> list[Hashable]:
    """The words in any order, and the numbers counted from the first that each place has."""
    split = []
    for name in names:
        index = name.partition("[")[2] or name.partition("_")[2]
        split.append(re.findall(r"[^\W_]+", index.lower()))
    numbers = [[int(part) for part in parts if part.isdecimal() and len(part) < 10] for parts in split]
    by_place = defaultdict(list)
    for found in numbers:
        for place, number in enumerate(found):
            by_place[place].append(number)
    first = {place: min(found) for place, found in by_place.items()}
    indices: list[Hashable] = []
    for parts, found in zip(split, numbers, strict=True):
        words = sorted(part for part in parts if not part.isdecimal())
        indices.append((*words, *(number - first[place] for place, number in enumerate(found))))
    return indices


def _add_in_order(columns: dict[int, int], own: Formulation, other: Formulation) -> None:
    """What is left, where both have as many, and half of all are matched or agree in cost."""
    taken = set(columns.values())
    mine = [column for column in range(len(own.variables)) if column not in taken]
    theirs = [column for column in range(len(other.variables)) if column not in columns]
    if len(mine) == len(theirs):
        pairs = dict(zip(theirs, mine, strict=True))
        agreeing = len(columns) + sum(_cost(other, a) == _cost(own, b) for a, b in pairs.items())
        if 2 * agreeing >= len(other.variables):
            columns.update(pairs)
