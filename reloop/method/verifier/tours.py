"""Routing models whose solution is not one round trip."""

import re
from collections import defaultdict
from collections.abc import Iterator

from reloop.method.execution import Execution
from reloop.method.findings import Finding
from reloop.method.outline import Family, Outline
from reloop.method.verifier.places import lines_of, listed

_ARC = re.compile(r"(\w+?)[\[_(]+'?([^,_']+)'?(?:, ?|_to_|_)'?([^,_'\])]+)'?[\])]*")

Arc = tuple[str, str]


def broken_tours(outline: Outline, result: Execution) -> Iterator[Finding]:
    if len(result.values) < result.nonzeros:
        return
    chosen = _chosen_arcs(result.values)
    for index, family in enumerate(outline.families):
        if family.binary == len(family.members) and (arcs := chosen.get(family.name)):
            fault = _fault(arcs, family, _is_ordered(outline, index))
            if fault:
                evidence = f"The variables {family} look like the legs of a round trip, but {fault}."
                yield Finding("warning", "broken_tour", evidence, None, lines_of([family]), family.name)


def _chosen_arcs(values: dict[str, float]) -> dict[str, list[Arc]]:
    chosen = defaultdict(list)
    for name, value in values.items():
        if value > 0.5 and (arc := _ARC.fullmatch(name)):
            chosen[arc[1]].append((arc[2], arc[3]))
    return chosen


def _is_ordered(outline: Outline, arcs: int) -> bool:
    """Tied to a family that can only be there to number the stops."""
    partners = {i for group in outline.groups if arcs in group.families for i in group.families} - {arcs}
    return any(not outline.families[i].costed and not outline.families[i].binary for i in partners)


def _fault(arcs: list[Arc], family: Family, ordered: bool) -> str | None:
    left, entered = {start for start, _ in arcs}, {end for _, end in arcs}
    stops = len(left | entered)
    if len(arcs) != stops or any(start == end for start, end in arcs):
        return None
    if left != entered:
        is_square = len(family.members) in (stops * stops, stops * (stops - 1))
        missed = (
            f"enters {listed(sorted(left - entered))}"
            if left > entered
            else f"leaves {listed(sorted(entered - left))}"
        )
        return f"the solution never {missed}" if ordered and is_square else None
    # If staying put has a cost too, it is an assignment, in which short cycles are normal.
    loop = _first_loop(dict(arcs))
    if len(loop) < stops and family.wants_down == stops * (stops - 1):
        return f"the solution has a loop through only {listed(loop)}"
    return None


def _first_loop(following: dict[str, str]) -> list[str]:
    loop = [next(iter(following))]
    while following[loop[-1]] != loop[0]:
        loop.append(following[loop[-1]])
    return loop
