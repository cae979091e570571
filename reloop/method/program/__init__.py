"""A program with its inputs, and the ways to change one of its parameters."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from reloop.method.program.literals import literals, rewrite
from reloop.method.program.numbers import Number, numbers_in, under
from reloop.runner.job import Execution, Job, Mode, Probe


@dataclass(frozen=True)
class Program:
    code: str
    data: dict[str, Any] | None
    result: Execution
    """How it ran unchanged."""
    files: dict[str, str] = field(default_factory=dict)

    @cached_property
    def given(self) -> tuple[Number, ...]:
        return tuple(numbers_in(self.data))

    @cached_property
    def written(self) -> tuple[Number, ...]:
        return literals(self.code)

    @cached_property
    def named(self) -> tuple[Number, ...]:
        return tuple(number for number in self.written if number.place)

    def parameter(self, path: str) -> tuple[Number, ...]:
        """The numbers under a path: in `data` if it has them, else in the source."""
        return under(path, self.given) or self._written_under(path)

    def copies(self, path: str, numbers: Sequence[Number]) -> tuple[Number, ...]:
        """Assignments in the source that stand in for these numbers of `data`."""
        if not numbers or numbers[0].spot:
            return ()
        if same_path := self._written_under(path):
            return same_path
        values = Counter(number.value for number in numbers)
        by_name = defaultdict(list)
        for number in self.named:
            by_name[number.place[0]].append(number)
        # One equal number may be chance, so then the names must be alike too.
        return tuple(
            number
            for name, held in by_name.items()
            if Counter(n.value for n in held) == values and (len(values) > 1 or words(name) & words(path))
            for number in held
        )

    def probe(self, values: Mapping[Number, float], mode: Mode = "solve") -> Probe:
        edits = tuple((number.place, value) for number, value in values.items() if not number.spot)
        return Probe(edits, rewrite(self.code, values) if len(edits) < len(values) else None, mode)

    def job(self, probes: Sequence[Probe], mode: Mode | None = None) -> Job:
        result = self.result
        # Where the last of several solves counts, changed data may change how many there are.
        stop_at = None if 1 < result.counted == result.solves else max(result.counted, 1)
        return Job(self.code, self.data, tuple(probes), mode, stop_at, result.solver == "highs", self.files)

    def _written_under(self, path: str) -> tuple[Number, ...]:
        # A program's own `data`, or the string that it is parsed from, is not part of a path.
        return under(path, self.named) or under(path, self.named, skip=1)


def words(name: str | int) -> set[str]:
    return {word[:3] for word in re.findall("[a-z]+", str(name).lower())}
