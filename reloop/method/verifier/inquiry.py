"""Runs many investigations of one program side by side, with one sandbox call for each round.

An inquiry is a generator. It yields the probes it needs next, is sent their results, and returns
its conclusion. So each reads as a plain sequence of steps, and none costs a sandbox of its own.
"""

from collections.abc import Generator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeVar

from reloop.method.execution import Execution, Mode, Probe, Sandbox
from reloop.method.numbers import Number
from reloop.method.outline import Change, Outline
from reloop.method.program import Program
from reloop.method.tester import record
from reloop.method.trace import ProbeRecord

T = TypeVar("T")
Trial = tuple[str, Probe]
"""A probe and its description."""
Inquiry = Generator[list[Trial], list[Execution], T]
Values = dict[Number, float]


@dataclass(frozen=True)
class Nudge:
    values: Values
    change: Change | None
    """None if the program built no model with these values."""


@dataclass
class Inquirer:
    program: Program
    sandbox: Sandbox
    outline: Outline | None = None
    """Of the unchanged program's model. This and `repeatable` are known after the first round."""
    repeatable: bool = False
    records: list[ProbeRecord] = field(default_factory=list)

    async def pursue(self, inquiries: Sequence[Inquiry[T]]) -> list[T]:
        conclusions: dict[int, T] = {}
        answers: dict[int, list[Execution] | None] = dict.fromkeys(range(len(inquiries)))
        while answers or not self.records:
            wanted = {}
            for index, results in answers.items():
                try:
                    wanted[index] = inquiries[index].send(results)  # type: ignore[arg-type]
                except StopIteration as stop:
                    conclusions[index] = stop.value
            arrived = iter(await self._round([trial for trials in wanted.values() for trial in trials]))
            answers = {index: [next(arrived) for _ in trials] for index, trials in wanted.items()}
        return [conclusions[index] for index in range(len(inquiries))]

    def trial(self, description: str, values: Mapping[Number, float], mode: Mode = "build") -> Trial:
        return description, self.program.probe(values, mode)

    def nudge(self, name: str, numbers: Sequence[Number]) -> Inquiry[Nudge]:
        """Raise the numbers a little. A count or an index may need a whole step instead."""
        rounds = [[nudged(numbers)]]
        if any(isinstance(number.value, int) for number in numbers):
            rounds.append([{number: number.value + step for number in numbers} for step in (1, -1)])
        for attempts in rounds:
            results = yield [self.trial(f"{name} nudged", values) for values in attempts]
            for values, result in zip(attempts, results, strict=True):
                if result.change:
                    return Nudge(values, result.change)
        return Nudge({}, None)

    def shove(self, name: str, numbers: Sequence[Number]) -> Inquiry[list[bool]]:
        """Whether the model changes when the numbers are far smaller, and when they are far larger."""
        smaller = {n: int(n.value / 100) if isinstance(n.value, int) else n.value / 100 for n in numbers}
        # A count that a program really uses has shown itself by now, so this builds no huge model.
        larger = {n: n.value * 100 for n in numbers}
        results = yield [self.trial(f"{name} x0.01", smaller), self.trial(f"{name} x100", larger)]
        return [bool(result.change and result.change.changed) for result in results]

    async def _round(self, trials: list[Trial]) -> Sequence[Execution]:
        is_first = not self.records
        if is_first:  # without this control, a program that draws random numbers would pass anything
            trials = [*trials, ("unchanged", Probe(mode="build"))]
        if not trials:
            return ()
        compares = any(probe.mode == "build" for _, probe in trials)
        job = self.program.job([probe for _, probe in trials], "build" if compares else None)
        done = await self.sandbox.run(replace(job, traced=is_first))
        self.records += [record("built for comparison", done.base)] * compares
        self.records += [record(name, result) for (name, _), result in zip(trials, done.probes, strict=True)]
        if is_first:
            control = done.probes[-1].change
            self.outline, self.repeatable = done.base.outline, bool(control and not control.changed)
        return done.probes


def nudged(numbers: Sequence[Number]) -> Values:
    """Each by its own factor, so that it can be recognised in the model, and no ratio stays the same."""
    golden = 0.6180339887498949
    return {
        number: number.value * (1.05 + 0.05 * (index * golden % 1)) for index, number in enumerate(numbers, 1)
    }
