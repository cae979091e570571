"""What the runner reports about a built model: its outline, and how a probe changed it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Statement:
    """The variables or the constraints that one statement of a program made."""

    name: str
    line: int | None
    members: tuple[int, ...]
    """Their positions in the model."""

    def __str__(self) -> str:
        where = f"line {self.line}" if self.line else "unknown line"
        return f"`{self.name}` ({where})" if self.name else f"unnamed ({where})"


@dataclass(frozen=True)
class Family(Statement):
    """Variables. Each field counts the members of which it is true."""

    continuous: int
    binary: int
    costed: int
    held_above: int
    """Some constraint limits it from above."""
    held_below: int
    wants_up: int
    """The objective gains when it grows."""
    wants_down: int
    bounded_above: int
    bounded_below: int
    """Its lower bound is above zero."""


@dataclass(frozen=True)
class Group(Statement):
    """Constraints."""

    senses: str
    families: tuple[int, ...]
    """Positions in `Outline.families` of the variables in them."""
    digest: str
    """Of their numbers alone, so it survives renaming and reordering."""


@dataclass(frozen=True)
class Outline:
    digest: str
    """Equal for two builds exactly when they give the same model."""
    maximise: bool
    objective_line: int | None
    has_callback: bool
    families: tuple[Family, ...]
    groups: tuple[Group, ...]


@dataclass(frozen=True)
class Change:
    digest: str
    changed: bool
    reshaped: bool = False
    """It has other variables or rows, or follows other solves, so nothing below is known."""
    rows: tuple[int, ...] = ()
    bounds: tuple[int, ...] = ()
    """The variables whose bounds changed."""
    loosened: int = 0
    """How many rows and bounds admit more solutions than before."""
    tightened: int = 0
    equalities: int = 0
    mixed: int = 0
    objective: bool = False
    worsened: int = 0
    """How many objective coefficients moved against the objective's sense."""
    improved: int = 0
    feeds_objective: bool = False
    """A changed row defines a quantity that the objective may depend on."""
    ratios: tuple[float, ...] = ()
    """New over old, for the numbers that changed."""
    steps: tuple[float, ...] = ()
    """The size of new minus old."""
