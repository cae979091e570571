"""Faults that show in the built model alone, with nothing known about the problem."""

from collections.abc import Iterator

from reloop.method.execution import Execution
from reloop.method.findings import Finding, Severity
from reloop.method.outline import Family, Outline
from reloop.method.verifier.places import lines_of

_ZERO = 1e-9


def structure(outline: Outline, result: Execution) -> list[Finding]:
    found = [*_families(outline), *_trivial(outline, result)]
    passed = Finding(
        "pass", "structure", "Every variable family is tied into the model, and the optimum is not trivial."
    )
    return [*(found or [passed]), *_printed(result)]


def _families(outline: Outline) -> Iterator[Finding]:
    severity: Severity = "info" if outline.has_callback else "warning"
    connected = _connected(outline)
    for index, family in enumerate(outline.families):
        if fault := _fault(family, index in connected):
            kind, evidence = fault
            yield Finding(
                severity, kind, f"The variables {family} {evidence}.", None, lines_of([family]), family.name
            )


def _fault(family: Family, connected: bool) -> tuple[str, str] | None:
    size = len(family.members)
    if not family.held_above and not family.held_below:
        return "unconstrained", "are in no constraint"
    if not connected:
        return "disconnected", "are not linked to the objective by any chain of constraints"
    if family.wants_down and not family.wants_up and not family.held_below and not family.bounded_below:
        return "never_needed", "cost something, but no constraint ever makes the model use them"
    if family.wants_up and not family.wants_down and not family.held_above:
        return "never_limited", "improve the objective, and no constraint limits them"
    if not family.costed and not family.held_above and family.bounded_above < size:
        return "free_up", "cost nothing and may grow without limit, so their constraints never bind"
    if not family.costed and not family.held_above:
        return "free_upb", "cost nothing and may grow without limit, so their constraints never bind"
    if not family.costed and not family.held_below and not family.bounded_below:
        return "free_down", "x"
    return None


def _connected(outline: Outline) -> set[int]:
    found = {index for index, family in enumerate(outline.families) if family.costed}
    while (
        more := {i for group in outline.groups if found.intersection(group.families) for i in group.families}
        - found
    ):
        found |= more
    return found


def _trivial(outline: Outline, result: Execution) -> Iterator[Finding]:
    if abs(result.solver_objective or 0.0) < _ZERO or not result.nonzeros:
        yield Finding(
            "warning", "trivial", "The optimum is trivial.", None, lines_of([], outline.objective_line)
        )


def _printed(result: Execution) -> Iterator[Finding]:
    if result.prints_another_objective:
        evidence = f"The program prints {result.printed_objective:g}, but the solver's objective is {result.solver_objective:g}."
        yield Finding("info", "printed_objective", evidence)
