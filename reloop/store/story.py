"""Everything that was said and run for one row."""

from dataclasses import dataclass
from typing import Any

from reloop.method.story import Step


@dataclass(frozen=True)
class Story:
    text: str
    """The problem's statement."""
    data: dict[str, Any] | None
    """What programs found in `data`: given with the problem, or extracted from it."""
    steps: tuple[Step, ...]
    """For an `error` row, the steps before the error."""
