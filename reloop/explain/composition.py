"""What a benchmark holds: the shape of each problem, and the problems that repeat others."""

import hashlib
import re
from collections.abc import Hashable, Sequence
from dataclasses import replace

from reloop.formulation import Formulation
from reloop.store.explained import Profile, Repeat, Shape

_LOGICAL = {"indicator", "max", "min", "abs", "and", "or", "sos1", "sos2", "pwl"}
"""Constraints that binary variables make linear."""
_ENOUGH_NUMBERS = 8
"""Different ones. Two texts that share fewer may do so by chance."""


def shape_of(formulation: Formulation) -> Shape:
    kinds = {part.kind for part in formulation.general + formulation.objective_parts}
    mixed = kinds or any(variable.kind != "continuous" for variable in formulation.variables)
    return Shape(
        "nonlinear" if kinds - _LOGICAL else "MILP" if mixed else "LP",
        len(formulation.variables),
        len(formulation.constraints),
        "maximise" if formulation.maximise else "minimise",
        _structure(formulation),
    )


def _structure(formulation: Formulation) -> str:
    columns = [repr((v.kind, v.lower + 0.0, v.upper + 0.0, v.cost + 0.0)) for v in formulation.variables]
    parts = []
    for row in formulation.rows:
        terms = sorted((columns[column], factor + 0.0) for column, factor in row.terms.items())
        parts.append(repr((terms, row.sense, row.rhs + 0.0)))
    for part in formulation.general + formulation.objective_parts:
        parts.append(repr((part.kind, sorted(part.numbers), part.row and part.row.rhs)))
    content = sorted(columns), sorted(parts), formulation.maximise, formulation.constant + 0.0
    return hashlib.sha256(repr(content).encode()).hexdigest()[:16]


def with_repeats(profiles: Sequence[Profile], texts: Sequence[str], data: Sequence[object]) -> list[Profile]:
    """Each problem that repeats an earlier one of its benchmark names it. `data` is what came with each."""
    first: dict[Hashable, Profile] = {}
    marked = []
    for profile, text, given in zip(profiles, texts, data, strict=True):
        for how, key in _keys(profile, text, repr(given)):
            earlier = first.setdefault((profile.benchmark, profile.benchmark_sha256, how, key), profile)
            if earlier.problem_id != profile.problem_id and not profile.repeats:
                profile = replace(profile, repeats=earlier.repeats or earlier.problem_id, repeats_by=how)
        marked.append(profile)
    return marked


def _keys(profile: Profile, text: str, given: str) -> list[tuple[Repeat, Hashable]]:
    keys: list[tuple[Repeat, Hashable]] = []
    if text.strip():
        keys.append(("text", (" ".join(text.casefold().split()), given)))
    if profile.shape and profile.from_correct:
        keys.append(("formulation", profile.shape.structure))
    numbers = tuple(re.findall(r"(?<![\w.])\d+(?:\.\d+)?", text))
    if len(set(numbers)) >= _ENOUGH_NUMBERS:
        keys.append(("numbers", (numbers, given)))
    return keys
