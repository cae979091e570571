"""One line of the table, and what every row needs to take it."""

import json
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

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


@dataclass(frozen=True)
class Size:
    small: bool = False
    items: int | None = None
    """In place of the size of a long row."""

    def of(self, small: int, full: Any) -> Any:
        return self.items or (small if self.small else full)


@dataclass
class Stopwatch:
    """Adds up, so that two sides can take turns and suffer the same noise."""

    seconds: float = 0.0
    cpu_seconds: float = 0.0
    """Other work on the machine distorts these less."""

    @contextmanager
    def running(self) -> Iterator[None]:
        used = _cpu_seconds()
        started = time.perf_counter()
        yield
        self.seconds += time.perf_counter() - started
        self.cpu_seconds += _cpu_seconds() - used


def _cpu_seconds() -> float:
    """Of this process and all that descend from it, living or not. A container does not."""
    total = 0.0
    for process in (psutil.Process(), *psutil.Process().children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            total += sum(process.cpu_times()[:4])
    return total


def speed_up(work: str, ours: Stopwatch, baseline: Stopwatch, by_cpu: bool = True) -> Measurement:
    result = _speed(baseline.seconds / ours.seconds)
    if by_cpu and ours.cpu_seconds and baseline.cpu_seconds:
        result += f"; by CPU time, {_speed(baseline.cpu_seconds / ours.cpu_seconds)}"
    times = f"{ours.seconds:.1f} s", f"{baseline.seconds:.1f} s"
    return Measurement(work, *times, result)


def _speed(ratio: float) -> str:
    return f"{ratio:.1f}x as fast" if ratio >= 1 else f"{1 / ratio:.1f}x as slow"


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
