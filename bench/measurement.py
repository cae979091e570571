"""One line of the table, and what every row needs to take it."""

import json
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from reloop.sandbox.choice import check
from reloop.sandbox.settings import Kind, SandboxSettings, Solver

HEADER = "| row | work | ReLoop | baseline | result |\n|---|---|---|---|---|"
ISOLATING: tuple[Kind, ...] = ("bubblewrap", "docker")


class CannotMeasure(Exception):
    """Something is missing, or the two sides did not do the same work."""


@dataclass(frozen=True)
class Measurement:
    work: str
    ours: str
    baseline: str
    result: str

    def line(self, row: str) -> str:
        return f"| `{row}` | {self.work} | {self.ours} | {self.baseline} | {self.result} |"


@dataclass
class Stopwatch:
    """Adds up, so that two sides can take turns and suffer the same noise."""

    seconds: float = 0.0

    @contextmanager
    def running(self) -> Iterator[None]:
        started = time.perf_counter()
        yield
        self.seconds += time.perf_counter() - started


def speed_up(work: str, ours: Stopwatch, baseline: Stopwatch) -> Measurement:
    ratio = baseline.seconds / ours.seconds
    result = f"{ratio:.1f}x as fast" if ratio >= 1 else f"{1 / ratio:.1f}x as slow"
    times = f"{ours.seconds:.1f} s", f"{baseline.seconds:.1f} s"
    return Measurement(work, *times, result)


def recorded(name: str) -> list[dict[str, Any]]:
    """The lines of a public file of replies, which the project does not ship."""
    path = Path(os.environ.get("RELOOP_TEST_DATA", ""), "replies", name)
    if not path.is_file():
        raise CannotMeasure(f"RELOOP_TEST_DATA does not name a folder that holds replies/{name}")
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def ready(kind: Kind, solver: Solver = "auto") -> SandboxSettings:
    """With its image built and its files in the page cache."""
    settings = SandboxSettings(kind, solver)
    check(settings)
    return settings
