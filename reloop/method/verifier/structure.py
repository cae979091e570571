"""Faults that show in the built model and its solution, with nothing known about the problem."""

from collections.abc import Iterator

from reloop.method.execution import Execution
from reloop.method.findings import Finding, Severity
from reloop.method.outline import Family, Outline
from reloop.method.verifier.places import lines_of
from reloop.method.verifier.tours import broken_tours

_ZERO = 1e-9
_SOUND = "Every variable family is tied into the model, and the optimum is not trivial."


def structure(outline: Outline, result: Execution) -> list[Finding]:
    found = [*_families(outline), *_trivial(outline, result), *broken_tours(outline, result)]
    return [*(found or [Finding("pass", "structure", _SOUND)]), *_printed(result)]


def _families(outline: Outline) -> Iterator[Finding]:
    connected = _connected(outline)
    for index, family in enumerate(outline.families):
        if fault := _fault(family, index in connected):
            severity, kind, words = fault
            if outline.has_callback:  # it may add the missing constraints
                severity = "info"
            evidence = f"The variables {family} {words}."
            yield Finding(severity, kind, evidence, None, lines_of([family]), family.name)


def _fault(family: Family, connected: bool) -> tuple[Severity, str, str] | None:
    needed = family.held_below or family.bounded_below
    if not family.held_above and not family.held_below:
        # A priced decision with a limit of its own, or a floor, is complete without a constraint.
        bounded = family.bounded_below + min(family.wants_up, family.bounded_above - family.binary)
        is_complete = family.costed and bounded >= len(family.members)
        return None if is_complete else ("warning", "unconstrained", "are in no constraint")
    if not connected:
        return "warning", "disconnected", "are not linked to the objective by any chain of constraints"
    if family.wants_down and not family.wants_up and not needed:
        return "warning", "never_needed", "cost something, but no constraint ever makes the model use them"
    if family.binary and family.wants_up and not family.wants_down and not family.held_above:
        return "warning", "never_limited", "improve the objective, and no constraint limits them"
    if not family.costed and not (needed and family.held_above):
        return (
            "info",
            "one_sided",
            "cost nothing and are limited from one side only, so they restrict nothing",
        )
    return None


def _connected(outline: Outline) -> set[int]:
    found: set[int] = set()
    more = {index for index, family in enumerate(outline.families) if family.costed}
    if not more:  # a question of feasibility alone
        return set(range(len(outline.families)))
    while more:
        found |= more
        more = {
            i for group in outline.groups if more.intersection(group.families) for i in group.families
        } - found
    return found


def _trivial(outline: Outline, result: Execution) -> Iterator[Finding]:
    if result.nonzeros and abs(result.solver_objective or 0.0) > _ZERO:
        return
    evidence = "The optimum is trivial: " + ("it is zero." if result.nonzeros else "every variable is zero.")
    if any(family.costed for family in outline.families):
        yield Finding("warning", "trivial", evidence, None, lines_of([], outline.objective_line))
    else:
        yield Finding("warning", "no_objective", "No variable is in the objective, so nothing is optimized.")


def _printed(result: Execution) -> Iterator[Finding]:
    if result.prints_another_objective:
        printed, solved = result.printed_objective, result.solver_objective
        yield Finding(
            "info", "printed_objective", f"It prints {printed:g}, but the solver's objective is {solved:g}."
        )
