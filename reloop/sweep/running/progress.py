"""How far a sweep has come: a bar on a terminal, and a line now and then in a log."""

import time
from collections import Counter
from typing import Self

from rich import progress

from reloop.store.row import Row
from reloop.terminal import console, notice

_LINE_SECONDS = 30


class Progress:
    def __init__(self, total: int) -> None:
        self._total = total
        self._outcomes: Counter[str] = Counter()
        self._last_line = time.monotonic()
        screen = console(stderr=True)
        self._bar = progress.Progress(
            progress.BarColumn(20),
            progress.MofNCompleteColumn(),
            progress.TimeElapsedColumn(),
            progress.TextColumn("{task.description}"),
            console=screen,
            transient=True,
            refresh_per_second=2,
            disable=not screen.is_terminal,
        )
        self._task = self._bar.add_task("", total=total)

    def __enter__(self) -> Self:
        self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        if not self._bar.disable:
            self._bar.stop()

    def advance(self, row: Row) -> None:
        self._outcomes[row.outcome] += 1
        counts = ", ".join(f"{count} {outcome}" for outcome, count in sorted(self._outcomes.items()))
        self._bar.update(self._task, advance=1, description=counts)
        if self._bar.disable and time.monotonic() - self._last_line > _LINE_SECONDS:
            self._last_line = time.monotonic()
            notice(f"{self._outcomes.total()} of {self._total} items: {counts}")
