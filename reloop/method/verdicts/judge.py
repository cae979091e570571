"""From the evidence to the verdict. No model and no sandbox is asked here."""

import math
from dataclasses import dataclass

from reloop.method.verdicts.verdict import Name, Reading, Verdict, figure
from reloop.runner.job import NO_OPTIMUM, Execution

_SAME = 1e-6
_SAME_VALUE = 1e-5
"""A checker adds up a plan that is feasible only within the solver's tolerances."""


@dataclass(frozen=True)
class Inspection:
    """What a checker said of one plan."""

    violations: tuple[str, ...] = ()
    value: float | None = None
    crash: str | None = None
    unfounded: bool = False
    """None of the violations quotes the text."""

    def faults(self, result: Execution) -> tuple[str, ...]:
        claimed = result.objective or 0.0
        if self.value is None or math.isclose(self.value, claimed, rel_tol=_SAME_VALUE, abs_tol=_SAME_VALUE):
            return self.violations
        return (*self.violations, f"The plan is worth {figure(self.value)}, not {figure(claimed)}.")


@dataclass(frozen=True)
class OpenQuestion:
    """The second program's own doubt, and its result with the other answer."""

    question: str
    taken: str
    other: str
    result: Execution


@dataclass(frozen=True)
class Second:
    result: Execution
    questions: tuple[OpenQuestion, ...] = ()

    @property
    def has_answer(self) -> bool:
        return self.result.solved or self.result.status in NO_OPTIMUM


@dataclass(frozen=True)
class Evidence:
    result: Execution
    """That of the program being judged."""
    inspection: Inspection | None = None
    second: Second | None = None
    only_whole_units: bool = False
    """The solver has shown that the two programs differ in nothing else."""
    ruled_out: tuple[float, ...] = ()
    """Other optima whose plans the checker rejects."""


def judge(evidence: Evidence, convention: str = "none") -> Verdict:
    inspection, second = evidence.inspection, evidence.second
    checked = inspection is not None and inspection.crash is None
    if inspection and checked and inspection.faults(evidence.result):
        return _rejected(evidence, inspection)
    facts = []
    if inspection:
        facts.append(
            "Its plan passes the checker." if checked else f"The checker crashed: {inspection.crash}"
        )
    if second and second.has_answer:
        return _compared(evidence, second, facts, convention)
    if second:
        facts.append(f"The second program has no answer ({second.result.status}). {second.result.evidence}")
    said = " ".join(facts).strip() or "There is no independent evidence."
    return Verdict("confirmed" if checked else "unchecked", said)


def agree(one: Execution, other: Execution) -> bool:
    if one.objective is None or other.objective is None:
        return False
    gaps = 0.0
    for result in (one, other):
        if result.bound is not None and not result.prints_another_objective:
            gaps = max(gaps, abs(result.bound - (result.objective or 0.0)))
    return abs(one.objective - other.objective) <= gaps + _SAME * max(1.0, abs(one.objective))


def _rejected(evidence: Evidence, inspection: Inspection) -> Verdict:
    """Checkers err too, so one that stands alone against two programs refutes nothing."""
    result, second = evidence.result, evidence.second
    faults = "".join(f"\n- {fault}" for fault in inspection.faults(result))
    if second and agree(result, second.result):
        return Verdict("disputed", f"A second program has the same optimum, but the checker objects:{faults}")
    if second and not inspection.violations and (depends := _under_another_reading(evidence, second)):
        return depends
    if inspection.unfounded and inspection.faults(result) == inspection.violations:
        return Verdict("disputed", f"The checker objects, without quoting the problem:{faults}")
    return Verdict("refuted", f"The checker rejects its plan:{faults}")


def _compared(evidence: Evidence, second: Second, facts: list[str], convention: str) -> Verdict:
    result, theirs = evidence.result, second.result
    if agree(result, theirs):
        for doubt in second.questions:
            if _moves(evidence, doubt.result):
                readings = (
                    Reading(doubt.taken, result.objective),
                    Reading(doubt.other, doubt.result.objective),
                )
                return _depends(doubt.question, readings)
        if {result.status, theirs.status} != {"optimal"} and not _is_exact(result, theirs):
            said = "A second program's answer is within the gap, which proves nothing."
            return Verdict("unchecked", " ".join([said, *facts]))
        return Verdict("confirmed", " ".join(["A second program has the same optimum.", *facts]))
    said = f"A second program gets {figure(theirs.objective)}, against {figure(result.objective)}"
    if _is_ruled_out(evidence, theirs):
        return Verdict("confirmed", " ".join([f"{said}, but the checker rejects that plan.", *facts]))
    if evidence.only_whole_units:
        return _in_whole_units(result, theirs, convention)
    return _under_another_reading(evidence, second) or Verdict("disputed", " ".join([f"{said}.", *facts]))


def _in_whole_units(result: Execution, theirs: Execution, convention: str) -> Verdict:
    own = "fractional" if len(result.fractional) > len(theirs.fractional) else "whole"
    other = "whole" if own == "fractional" else "fractional"
    said = (
        f"It takes {own} units, and a second program that takes {other} ones gets {figure(theirs.objective)}."
    )
    if convention != "none":
        name: Name = "confirmed" if convention == own else "refuted"
        return Verdict(name, f"{said} They differ in nothing else, and the convention is {convention} units.")
    names = ", ".join(list((result if own == "fractional" else theirs).fractional)[:3])
    readings = Reading(f"{own} units", result.objective), Reading(f"{other} units", theirs.objective)
    return _depends(f"Must quantities such as {names} be whole numbers?", readings)


def _under_another_reading(evidence: Evidence, second: Second) -> Verdict | None:
    for doubt in second.questions:
        if agree(evidence.result, doubt.result):
            readings = (
                Reading(doubt.other, doubt.result.objective),
                Reading(doubt.taken, second.result.objective),
            )
            return _depends(doubt.question, readings)
    return None


def _depends(question: str, readings: tuple[Reading, Reading]) -> Verdict:
    return Verdict(
        "depends", "The optimum moves with a reading that the text leaves open.", question, readings
    )


def _moves(evidence: Evidence, other: Execution) -> bool:
    """A reading under which the problem has no optimum is hardly the one that was meant."""
    return other.solved and not agree(evidence.result, other) and not _is_ruled_out(evidence, other)


def _is_ruled_out(evidence: Evidence, other: Execution) -> bool:
    return any(agree(Execution("optimal", objective), other) for objective in evidence.ruled_out)


def _is_exact(one: Execution, other: Execution) -> bool:
    return math.isclose(one.objective or 0.0, other.objective or 0.0, rel_tol=_SAME, abs_tol=_SAME)
