"""Everything that was said and run for one row."""

from dataclasses import dataclass
from typing import Any

from reloop.method.story import Call, Step


@dataclass(frozen=True)
class Story:
    text: str
    """The problem's statement."""
    data: dict[str, Any] | None
    """What programs found in `data`: given with the problem, or extracted from it."""
    steps: tuple[Step, ...]
    """For an `error` row, the steps before the error."""

    @property
    def has_extraction(self) -> bool:
        """A model was asked for the data, as none came with the problem."""
        return any(isinstance(step, Call) and step.stage == "extract" for step in self.steps)
