"""What a results folder knows about one model x benchmark x ablation, finished or not."""

from dataclasses import dataclass, field
from typing import Any

from reloop.store.row import RowKey


@dataclass(frozen=True)
class Cell:
    model: str
    benchmark: str
    ablation: str
    problem_ids: tuple[str, ...]
    """The problems asked for. One without a row is unfinished."""
    benchmark_size: int
    """More than were asked for in a limited run."""
    benchmark_sha256: str
    repeats: int = 1
    replay: bool = False
    settings: dict[str, Any] = field(default_factory=dict)
    """What is fingerprinted: `model`, `method`, `method_source`, `prompts`, `sandbox`, any `verifier`."""
    families: dict[str, str] = field(default_factory=dict)
    """By problem id, so that a problem with no row yet has its place too."""
    archetypes: dict[str, str] = field(default_factory=dict)

    @property
    def name(self) -> tuple[str, str, str]:
        return self.model, self.benchmark, self.ablation

    def row_keys(self) -> list[RowKey]:
        """The rows that the cell has once it is finished, in order."""
        return [(*self.name, id, repeat) for id in self.problem_ids for repeat in range(self.repeats)]
