"""Small changes to a formulation, as pure functions."""

import math
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from reloop.formulation import OPPOSITE, Formulation, Kind, Row, Sense
from reloop.formulation.edits import in_whole_units
from reloop.formulation.outline import Statement, outline
from reloop.formulation.plans import slack

SURPLUS, REVERSED, WHOLE_UNITS = "surplus_constraint", "reversed_constraint", "whole_units"

_WHOLE = 1e-6
_BOUNDS = _UPPER, _LOWER = "upper bound of", "lower bound of"


@dataclass(frozen=True)
class Edit:
    cause: str
    words: str
    formulation: Formulation
    lines: tuple[int, ...] = ()
    positions: tuple[int, ...] = ()
    """The constraints that it changes, or for `whole_units` the variables."""
    searched: bool = True
    """It is one of many like it, and so may reach the label by chance."""
    partial: bool = False
    """It changes one of a statement's several rows."""


def bounds_as_rows(formulation: Formulation) -> Formulation:
    """The same problem, with the bounds that a program set written as rows, so that edits reach them."""
    if formulation.general or formulation.objective_parts:
        return formulation  # making these linear needs the bounds
    variables, rows = [], list(formulation.rows)
    for column, variable in enumerate(formulation.variables):
        if variable.kind in ("continuous", "integer"):
            if 0 < abs(variable.upper) < math.inf:
                name = f"{_UPPER} {variable.name}"
                rows.append(Row(name, {column: 1.0}, "<=", variable.upper, variable.lines))
                variable = variable._replace(upper=math.inf)
            if variable.lower > 0:
                name = f"{_LOWER} {variable.name}"
                rows.append(Row(name, {column: 1.0}, ">=", variable.lower, variable.lines))
                variable = variable._replace(lower=0.0)
        variables.append(variable)
    return replace(formulation, variables=tuple(variables), rows=tuple(rows))


def without(formulation: Formulation, positions: Collection[int]) -> Formulation:
    gone, first = set(positions), len(formulation.rows)
    rows = tuple(row for position, row in enumerate(formulation.rows) if position not in gone)
    general = tuple(part for position, part in enumerate(formulation.general, first) if position not in gone)
    return replace(formulation, rows=rows, general=general)


def with_rows(formulation: Formulation, rows: Iterable[Row]) -> Formulation:
    return replace(formulation, rows=(*formulation.rows, *rows))


def turned(formulation: Formulation) -> Edit:
    words = "Minimise the objective" if formulation.maximise else "Maximise the objective"
    lines = (formulation.objective_line,) if formulation.objective_line else ()
    changed = replace(formulation, maximise=not formulation.maximise)
    return Edit("objective_sign", words, changed, lines, searched=False)


def made_whole(formulation: Formulation, plan: Sequence[float]) -> Iterator[Edit]:
    """All decisions, all continuous variables, then each family that the plan splits."""
    continuous = _of_kind(formulation, ("continuous",))
    split = {column for column in continuous if is_fractional(plan[column])}
    if not split:
        return
    decisions = continuous - _of_kind(in_whole_units(formulation), ("continuous",))
    choices = [("every decision", decisions), ("every variable", continuous)]
    for edit in _retyped(formulation, choices, continuous, "integer"):
        if split.intersection(edit.positions):
            yield edit


def freed(formulation: Formulation) -> Iterator[Edit]:
    """All integer variables, those with the binary ones, then each family."""
    whole = _of_kind(formulation, ("integer", "binary"))
    choices = [("every integer variable", _of_kind(formulation, ("integer",))), ("every variable", whole)]
    return _retyped(formulation, choices, whole, "continuous")


def is_fractional(value: float) -> bool:
    return abs(value - round(value)) > _WHOLE


def _of_kind(formulation: Formulation, kinds: tuple[Kind, ...]) -> set[int]:
    return {column for column, variable in enumerate(formulation.variables) if variable.kind in kinds}


def _retyped(
    formulation: Formulation, wholesale: list[tuple[str, set[int]]], eligible: set[int], kind: Kind
) -> Iterator[Edit]:
    families = [(str(f), eligible.intersection(f.members)) for f in outline(formulation).families]
    seen = {frozenset[int]()}
    for number, (name, columns) in enumerate(wholesale + families):
        if frozenset(columns) in seen:
            continue
        seen.add(frozenset(columns))
        variables, lines = list(formulation.variables), set[int]()
        for column in columns:
            variable = variables[column]
            if variable.kind == "binary":
                variable = variable._replace(lower=max(variable.lower, 0.0), upper=min(variable.upper, 1.0))
            variables[column] = variable._replace(kind=kind)
            lines.update(variable.lines[:1])
        yield Edit(
            WHOLE_UNITS,
            f"Make {name} {kind}",
            replace(formulation, variables=tuple(variables)),
            tuple(sorted(lines)),
            tuple(sorted(columns)),
            searched=number >= len(wholesale),
        )


def of_statements(formulation: Formulation, loosen: bool) -> Iterator[Edit]:
    """Each statement's constraints reversed and, if the program is too tight, dropped."""
    for group in outline(formulation).groups:
        yield from _changed(formulation, group, loosen)


def of_single_rows(formulation: Formulation, plan: Sequence[float], loosen: bool) -> Iterator[Edit]:
    """The same for each row of a statement that made several, those that the plan is nearest to first."""
    rows: list[Statement] = []
    for group in outline(formulation).groups:
        for position in group.members if len(group.members) > 1 else ():
            if position < len(formulation.rows):
                rows.append(Statement(formulation.rows[position].name, group.line, (position,)))
    rows.sort(key=lambda row: abs(slack(formulation.rows[row.members[0]], plan)))
    for row in rows:
        for edit in _changed(formulation, row, loosen):
            yield replace(edit, partial=True)


def _changed(formulation: Formulation, group: Statement, loosen: bool) -> Iterator[Edit]:
    members, lines = group.members, group.lines
    senses = {formulation.rows[position].sense for position in members if position < len(formulation.rows)}
    if senses - {"=="} and not group.name.startswith(_BOUNDS):  # a bound has no sign to mistype
        yield Edit(REVERSED, f"Reverse {group}", _resensed(formulation, members, OPPOSITE), lines, members)
    if not loosen:
        return
    yield Edit(SURPLUS, f"Drop {group}", without(formulation, members), lines, members)
    halves: tuple[Sense, ...] = ("<=", ">=") if senses == {"=="} else ()
    for half in halves:
        changed = _resensed(formulation, members, {"==": half})
        yield Edit(SURPLUS, f"Relax {group} from == to {half}", changed, lines, members)


def _resensed(formulation: Formulation, positions: Sequence[int], senses: dict[Sense, Sense]) -> Formulation:
    rows = list(formulation.rows)
    for position in positions:
        if position < len(rows):
            rows[position] = rows[position]._replace(sense=senses[rows[position].sense])
    return replace(formulation, rows=tuple(rows))


def unsigned(formulation: Formulation, plan: Sequence[float]) -> Iterator[Edit]:
    """Each family that rests on the libraries' default lower bound, without it."""
    for family in outline(formulation).families:
        variables = list(formulation.variables)
        held = [c for c in family.members if variables[c].lower == 0 and variables[c].kind != "binary"]
        if any(abs(plan[column]) < _WHOLE for column in held):
            for column in held:
                variables[column] = variables[column]._replace(lower=-math.inf)
            changed = replace(formulation, variables=tuple(variables))
            yield Edit(SURPLUS, f"Let {family} be negative", changed, family.lines)
