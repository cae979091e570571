"""Tries small changes on one wrong program, the likeliest first."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, islice

from reloop.benchmarks.items import Label
from reloop.explain.proof import edits, labels
from reloop.explain.proof.borrowing import Borrowing
from reloop.explain.proof.choice import Selection, Trial, choose
from reloop.explain.proof.edits import Edit
from reloop.explain.proof.witness import Planned, Witness
from reloop.formulation import Formulation
from reloop.runner.job import NO_OPTIMUM, Execution, Job, Probe, Sandbox
from reloop.store.explained import UNEXPLAINED, Cause, Direction

SECONDS = 5.0
"""For the solve of one edit."""
MOST_EDITS = 120
"""Of statements, and again of single rows."""
LARGE = 2000
"""Rows. Beyond this, no single one is tried."""

_BATCH = 40
_MOST_UNSETTLED = 6
_STOPPED = ("time_limit", "timeout", "unproven", "solution_limit")


def from_arithmetic(result: Execution, label: Label) -> Cause | None:
    """The causes that need no solve, where the label has too many digits for chance."""
    answer = result.objective
    if answer is None:
        return None
    if result.prints_another_objective and labels.gives(result.solver_objective, label):
        evidence = f"The solver's objective is the label, but the program prints {answer:.12g}."
        return Cause("printed_objective", evidence, edit="Print the solver's objective")
    if label.value and labels.gives(-answer, label):
        evidence = f"The answer, {answer:.12g}, is the label with the other sign."
        return Cause("objective_sign", evidence, edit="Negate the answer")
    return _rounded(answer, label) if labels.is_precise(label) else None


def _rounded(answer: float, label: Label) -> Cause | None:
    how = labels.rounding(answer, label)
    if not how:
        return None
    evidence = f"The label, {label.value:.12g}, is the answer, {answer:.12g}, {how}."
    return Cause("rounded_label", evidence, edit="Keep only as many digits as the label has")


def _scaled(answer: float, label: Label) -> Cause | None:
    factor = labels.unit_factor(answer, label)
    if not factor:
        return None
    words = (
        f"Multiply the objective by {factor:g}" if factor > 1 else f"Divide the objective by {1 / factor:g}"
    )
    return Cause("objective_scale", f"The answer, {answer:.12g}, is the label in another unit.", edit=words)


def planned(result: Execution) -> Planned | None:
    """What a run under `capture` built and found."""
    formulation = result.formulation
    if not formulation or result.solver_objective is None or len(result.plan) != len(formulation.variables):
        return None
    return Planned(edits.bounds_as_rows(formulation), result.plan, result.solver_objective)


@dataclass
class Search:
    result: Execution
    """The wrong program's, under `capture`."""
    label: Label
    others: Sequence[tuple[str, Planned]]
    """Programs that reach the label, by name."""
    sandbox: Sandbox
    remarks: list[str] = field(default_factory=list)
    unsettled: int = 0
    tried: int = 0

    @property
    def answer(self) -> float:
        return self.result.objective or 0.0

    async def cause(self) -> Cause:
        own = planned(self.result)
        if own is None:
            return self._by_digits() or self._unexplained(None, "Its formulation could not be read.")
        if self.result.prints_another_objective:
            reason = "It prints another number than the solver's objective, so no edit can be checked."
            return self._by_digits() or self._unexplained(None, reason)
        direction = self._direction(own.formulation)
        if own.formulation.has_callback:
            reason = "It may add constraints in a callback, so no edit can be checked."
            return self._by_digits() or self._unexplained(direction, reason)
        witnesses = [Witness(name, own, other) for name, other in self.others]
        cause = await self._search(own, direction, witnesses)
        if cause.name not in ("rounded_label", "objective_scale", "objective_sign", "solver_limit"):
            telling = [witness for witness in witnesses if witness.name in cause.edit] or witnesses
            if cause.name != UNEXPLAINED:
                telling = [witness for witness in telling if witness.forbidding or witness.broken]
            said = [_TOO[direction]] if direction else []
            said += [cause.evidence, *(witness.testimony for witness in telling[:1])]
            return replace(cause, direction=direction, evidence=" ".join(said))
        return cause

    async def _search(self, own: Planned, direction: Direction | None, witnesses: list[Witness]) -> Cause:
        first = [Edit("solver_limit", "Solve to a proven optimum, with HiGHS", own.formulation)]
        first += _broad_edits(own, direction, self.label, witnesses)
        control, *trials = await self._try(first)
        if labels.reaches(control.result, self.label):
            bound = "" if self.result.bound is None else f" and a bound of {self.result.bound:.12g}"
            stop = f"The program's solve ended as {self.result.status}, with {self.answer:.12g}{bound}."
            return self._proven(Selection(control, stop))
        if doubt := self._control_doubt(control.result):
            return self._by_digits() or Cause(UNEXPLAINED, doubt)
        choice = self._choose(trials, witnesses)
        if choice.trial:
            return self._proven(choice)
        if cause := self._by_digits():
            return cause
        if not witnesses and (near := self._rounds_to_label(trials)):
            return Cause(UNEXPLAINED, near)
        if not self.label.no_optimum:  # almost any reversal makes a program infeasible
            loosen = direction == "too_tight"
            trials = await self._try(_constraint_edits(own, loosen, witnesses))
            choice = choose(trials, self.label, self.answer, witnesses)
            if not choice.trial and len(own.formulation.rows) <= LARGE:
                single = edits.of_single_rows(own.formulation, own.plan, loosen)
                trials += await self._try(islice(single, MOST_EDITS))
            choice = self._choose(trials, witnesses)
        return self._proven(choice) if choice.trial else Cause(UNEXPLAINED, self._nothing_found())

    def _rounds_to_label(self, trials: list[Trial]) -> str | None:
        """Two changes prove nothing, but are a likelier story than an edit found among many."""
        for trial in trials:
            value = trial.result.solver_objective
            if not trial.edit.searched and value is not None and labels.rounding(value, self.label):
                return (
                    f'No cause is proven. "{trial.edit.words}" gives {value:.12g}, which rounds to the label.'
                )
        return None

    def _choose(self, trials: list[Trial], witnesses: list[Witness]) -> Selection:
        choice = choose(trials, self.label, self.answer, witnesses)
        if choice.remark and not choice.trial:
            self.remarks.append(choice.remark)
        return choice

    def _direction(self, formulation: Formulation) -> Direction | None:
        if self.label.value is None:
            return None
        return "too_tight" if (self.answer - self.label.value) * formulation.sign > 0 else "too_loose"

    def _by_digits(self) -> Cause | None:
        """A label that some program's optimum equals is not a rounded one."""
        exact = any(labels.matches(other.objective, self.label) for _, other in self.others)
        return (None if exact else _rounded(self.answer, self.label)) or _scaled(self.answer, self.label)

    def _control_doubt(self, control: Execution) -> str | None:
        """An edit proves nothing unless HiGHS, without it, agrees with the program."""
        if control.status != "optimal":
            return f"HiGHS ends in {control.status} with no edit, so none can be checked."
        same = Label(self.answer, bound=self.result.bound, tolerance=max(self.label.tolerance, 1e-6))
        if not labels.matches(control.solver_objective, same) and not _both_zero(control, self.answer):
            return f"HiGHS gives {control.solver_objective:.12g} with no edit, so none can be checked."
        return None

    async def _try(self, changes: Iterable[Edit]) -> list[Trial]:
        trials: list[Trial] = []
        waiting = iter(changes)
        # Few at a time where solves are slow, so that the search can stop early.
        size = _BATCH if self.result.seconds < SECONDS / 2 else _MOST_UNSETTLED * 2
        while self.unsettled < _MOST_UNSETTLED and (batch := list(islice(waiting, size))):
            probes = []
            for edit in batch:
                seconds = None if edit.cause == "solver_limit" and self.result.status in _STOPPED else SECONDS
                probes.append(Probe(formulation=edit.formulation, seconds=seconds))
            job = Job("", probes=tuple(probes), mode=None, tolerance=min(self.label.tolerance, 1e-4))
            results = (await self.sandbox.run(job)).probes
            self.unsettled += sum(result.status in _STOPPED for result in results)
            self.tried += sum(result.status in ("optimal", *NO_OPTIMUM) for result in results)
            trials += map(Trial, batch, results)
        return trials

    def _proven(self, choice: Selection) -> Cause:
        assert choice.trial
        edit, result = choice.trial.edit, choice.trial.result
        after = result.status if result.solver_objective is None else f"{result.solver_objective:.12g}"
        evidence = f"{edit.words}: the answer goes from {self.answer:.12g} to {after}, the label"
        if result.solved and not labels.matches(result.solver_objective, self.label):
            evidence += " but for its rounding"
        return Cause(edit.cause, f"{evidence}. {choice.remark}".strip(), None, edit.words, edit.lines)

    def _nothing_found(self) -> str:
        said = [f"No cause is proven; edits solved: {max(self.tried - 1, 0)}."]
        if self.unsettled:
            said.append(f"{self.unsettled} more ran out of time.")
        return " ".join(said + self.remarks)

    def _unexplained(self, direction: Direction | None, reason: str) -> Cause:
        return Cause(UNEXPLAINED, f"{_TOO[direction]} {reason}" if direction else reason, direction)


_TOO = {
    "too_tight": "The program is too tight: its optimum is worse than the label.",
    "too_loose": "The program is too loose: its optimum is better than the label.",
}


def _both_zero(control: Execution, answer: float) -> bool:
    return abs(control.solver_objective or 0.0) < 1e-6 and abs(answer) < 1e-6


def _broad_edits(
    own: Planned, direction: Direction | None, label: Label, witnesses: list[Witness]
) -> list[Edit]:
    """Only those that can move the optimum towards the label."""
    retyped = (
        edits.freed(own.formulation)
        if direction == "too_tight"
        else edits.made_whole(own.formulation, own.plan)
    )
    # A large integer problem takes long, and a witness with no integers has shown that none is needed.
    is_large = len(own.formulation.rows) > LARGE
    if is_large and direction == "too_loose" and any(witness.is_continuous for witness in witnesses):
        retyped = iter(())
    found = []
    for edit in islice(retyped, _BATCH - 2):
        if not any(witness.contradicts(edit) for witness in witnesses):
            found.append(edit)
    if direction == "too_loose" and label.value:
        found.append(edits.turned(own.formulation))
    return found


def _constraint_edits(own: Planned, loosen: bool, witnesses: list[Witness]) -> Iterable[Edit]:
    borrowed = chain.from_iterable(Borrowing(witness).edits() for witness in witnesses)
    plain = edits.of_statements(own.formulation, loosen)
    unsigned = edits.unsigned(own.formulation, own.plan) if loosen else ()
    return chain(borrowed, islice(chain(plain, unsigned), MOST_EDITS))
