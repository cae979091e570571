"""What several adapters need to read a model."""

import math
import re
import zlib
from collections.abc import Iterable, Sequence

from reloop.formulation import General, Kind, Lines, Row, Variable

_INFINITE = 1e20
"""Solvers take a bound of this size for none."""


def limit(value: float) -> float:
    return math.copysign(math.inf, value) if abs(value) >= _INFINITE else float(value) + 0.0


def variable(name: str, whole: bool, lower: float, upper: float, cost: float, lines: Lines) -> Variable:
    kind: Kind = "continuous"
    if whole:
        kind = "binary" if (lower, upper) == (0, 1) else "integer"
    return Variable(name, kind, limit(lower), limit(upper), float(cost) + 0.0, lines)


def summed(pairs: Iterable[tuple[int, float]]) -> dict[int, float]:
    """A row's terms, from positions and coefficients that may repeat or be zero."""
    terms: dict[int, float] = {}
    for column, factor in pairs:
        terms[int(column)] = terms.get(column, 0.0) + float(factor)
    return {column: factor for column, factor in terms.items() if factor}


def between(name: str, terms: dict[int, float], lower: float, upper: float, lines: Lines = ()) -> list[Row]:
    """One row, or two for a range. A row without limits is kept, so that an infinite datum drops nothing."""
    lower, upper = limit(lower), limit(upper)
    if lower == upper:
        return [Row(name, terms, "==", upper, lines)]
    at_least, at_most = Row(name, terms, ">=", lower, lines), Row(name, terms, "<=", upper, lines)
    if lower == -math.inf:
        return [at_most]
    return [at_least] if upper == math.inf else [at_least, at_most]


def quadratic(products: Sequence[tuple[int, int, float]], row: Row | None = None) -> General:
    """Each product is two positions and a weight. With a row it is a constraint, else an objective."""
    columns: list[int] = []
    for first, second, _ in products:
        columns += [int(first), int(second)]
    weights = tuple(float(weight) for _, _, weight in products)
    name, lines = (row.name, row.lines) if row else ("", ())
    return General(name, "quadratic", tuple(columns), weights, row and row._replace(name="", lines=()), lines)


def opaque(name: str, kind: str, columns: Iterable[int], contents: object, lines: Lines = ()) -> General:
    """A part that only its library can solve. Its one number changes whenever `contents` prints otherwise."""
    return General(name, kind, tuple(columns), (float(zlib.crc32(repr(contents).encode())),), None, lines)


def named(name: str, letter: str, position: int, automatic: str = "") -> str:
    """What a program left unnamed is numbered as in gurobipy. `automatic` matches the library's own way."""
    return f"{letter}{position}" if re.fullmatch(f"({automatic})?", name) else name
