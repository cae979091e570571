"""Logical conditions on columns. Each can state itself as switched rows, and can check a point."""

import math
from dataclasses import dataclass
from typing import Protocol

from reloop.formulation.highs.matrix import Floats

_TOLERANCE = 1e-6


@dataclass(frozen=True)
class Side:
    """weights.x <= limit"""

    weights: dict[int, float]
    limit: float

    def holds(self, values: Floats) -> bool:
        terms = [weight * values[column] for column, weight in self.weights.items()]
        return bool(sum(terms) <= self.limit + _TOLERANCE + 1e-9 * sum(map(abs, terms)))


def equal(weights: dict[int, float], value: float) -> tuple[Side, Side]:
    return Side(weights, value), Side({column: -weight for column, weight in weights.items()}, -value)


class Linearisation(Protocol):
    def require(self, side: Side) -> None: ...

    def require_if(self, side: Side, switch: int, value: int = 1) -> None: ...

    def require_unless(self, side: Side, switches: list[int]) -> None: ...

    def choose_one(self, count: int) -> list[int]: ...

    def make_binary(self, column: int) -> None: ...


class Rule(Protocol):
    @property
    def feature(self) -> str: ...

    def write(self, writer: Linearisation) -> None: ...

    def holds(self, values: Floats) -> bool: ...


@dataclass(frozen=True)
class Always:
    feature: str
    sides: tuple[Side, ...]

    def write(self, writer: Linearisation) -> None:
        for side in self.sides:
            writer.require(side)

    def holds(self, values: Floats) -> bool:
        return True  # its rows are never left out


@dataclass(frozen=True)
class Indicator:
    feature: str
    switch: int
    value: int
    sides: tuple[Side, ...]

    def write(self, writer: Linearisation) -> None:
        writer.make_binary(self.switch)
        for side in self.sides:
            writer.require_if(side, self.switch, self.value)

    def holds(self, values: Floats) -> bool:
        return round(values[self.switch]) != self.value or all(side.holds(values) for side in self.sides)


@dataclass(frozen=True)
class Either:
    """All the sides of at least one case hold."""

    feature: str
    cases: tuple[tuple[Side, ...], ...]

    def write(self, writer: Linearisation) -> None:
        for switch, case in zip(writer.choose_one(len(self.cases)), self.cases, strict=True):
            for side in case:
                writer.require_if(side, switch)

    def holds(self, values: Floats) -> bool:
        return any(all(side.holds(values) for side in case) for case in self.cases)


@dataclass(frozen=True)
class Term:
    """weight * x[column] + constant"""

    column: int
    weight: float = 1.0
    constant: float = 0.0


@dataclass(frozen=True)
class Extreme:
    """A column equals the largest (sign 1) or the smallest (sign -1) of some terms."""

    feature: str
    result: int
    sign: int
    terms: tuple[Term, ...]
    binary: bool = False

    def write(self, writer: Linearisation) -> None:
        if self.binary:
            for column in (self.result, *(term.column for term in self.terms)):
                writer.make_binary(column)
        for switch, term in zip(writer.choose_one(len(self.terms)), self.terms, strict=True):
            reached, covered = self._sides(term)
            writer.require(covered)
            writer.require_if(reached, switch)

    def holds(self, values: Floats) -> bool:
        return any(self._sides(term)[0].holds(values) for term in self.terms)

    def tighten(self, lower: Floats, upper: Floats) -> None:
        """The result goes no further than the furthest term can."""
        reach = -math.inf
        for term in self.terms:
            weight = self.sign * term.weight
            moving = weight * (upper if weight > 0 else lower)[term.column] if weight else 0.0
            reach = max(reach, moving + self.sign * term.constant)
        if self.sign > 0:
            upper[self.result] = min(upper[self.result], reach)
        else:
            lower[self.result] = max(lower[self.result], -reach)

    def _sides(self, term: Term) -> tuple[Side, Side]:
        weights = {self.result: float(self.sign)}
        weights[term.column] = weights.get(term.column, 0.0) - self.sign * term.weight
        return equal(weights, self.sign * term.constant)


@dataclass(frozen=True)
class Window:
    """Outside one run of `width` neighbours, every column is zero."""

    feature: str
    columns: tuple[int, ...]
    width: int

    def write(self, writer: Linearisation) -> None:
        starts = writer.choose_one(max(1, len(self.columns) - self.width + 1))
        for place, column in enumerate(self.columns):
            for side in equal({column: 1.0}, 0.0):
                writer.require_unless(side, starts[max(0, place - self.width + 1) : place + 1])

    def holds(self, values: Floats) -> bool:
        used = [place for place, column in enumerate(self.columns) if abs(values[column]) > _TOLERANCE]
        return not used or used[-1] - used[0] < self.width
