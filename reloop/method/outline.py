"""What the runner reports about a built model: its outline, and how a probe changed it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Outline:
    digest: str
    """Equal for two builds exactly when they give the same model."""


@dataclass(frozen=True)
class Change:
    digest: str
