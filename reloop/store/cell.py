"""What a results folder knows about one model x benchmark x ablation, finished or not."""

from dataclasses import dataclass, field
from typing import Any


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
    """What the fingerprint covers, under `model`, `method`, `prompts`, `runner` and `solver`."""
