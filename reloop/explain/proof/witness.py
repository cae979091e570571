"""A program that reaches the label, as a witness against one that does not."""

import math
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from reloop.explain.proof import edits
from reloop.explain.proof.edits import Edit
from reloop.explain.proof.matching import match
from reloop.formulation import Formulation, Row
from reloop.formulation.outline import Statement, outline

MOST_STATEMENTS = 3
"""A change of more is another program, and no cause."""

_FEASIBLE = 1e-5


@dataclass(frozen=True)
class Planned:
    """A formulation with its optimal plan."""

    formulation: Formulation
    plan: Sequence[float]
    objective: float


@dataclass(frozen=True)
class Witness:
    name: str
    own: Planned
    other: Planned

    @cached_property
    def columns(self) -> dict[int, int]:
        return match(self.own.formulation, self.other.formulation)

    @cached_property
    def _unmatched(self) -> set[int]:
        """The witness's variables that the other lacks, but for those that are fixed at zero."""
        variables = enumerate(self.other.formulation.variables)
        return {c for c, v in variables if c not in self.columns and not v.lower == v.upper == 0}

    @cached_property
    def plan(self) -> dict[int, float]:
        """The witness's, in the wrong program's variables."""
        return {mine: self.other.plan[theirs] for theirs, mine in self.columns.items()}

    @cached_property
    def same_objective(self) -> bool:
        """The wrong program values the witness's plan as the witness does, which bears the match out."""
        own = self.own.formulation
        if own.objective_parts or not own.in_objective <= self.plan.keys():
            return False
        value = own.constant + sum(own.variables[column].cost * at for column, at in self.plan.items())
        return math.isclose(value, self.other.objective, rel_tol=1e-5, abs_tol=1e-6)

    @cached_property
    def statements(self) -> dict[Statement, list[Row]]:
        """The witness's rows that can be said in the wrong program's variables."""
        rows, found = self.other.formulation.rows, {}
        for group in outline(self.other.formulation).groups:
            said = []
            for row in (rows[position] for position in group.members if position < len(rows)):
                if row.terms.keys().isdisjoint(self._unmatched):
                    said.append(_translated(row, self.columns))
            found[Statement(group.name, group.line, group.members)] = said
        return found

    @cached_property
    def forbidding(self) -> list[Statement]:
        """The wrong program's statements that forbid the witness's plan."""
        groups = outline(self.own.formulation).groups
        return [group for group in groups if any(breaks(self.plan, row) for row in self._own_rows(group))]

    @cached_property
    def broken(self) -> list[Statement]:
        """The witness's statements that the wrong program's plan breaks."""
        plan = dict(enumerate(self.own.plan))
        return [group for group, rows in self.statements.items() if any(breaks(plan, row) for row in rows)]

    @cached_property
    def _contents(self) -> set[Hashable]:
        return {_content(row) for rows in self.statements.values() for row in rows}

    def _own_rows(self, group: Statement) -> list[Row]:
        return _rows_at(self.own.formulation, group.members)

    @property
    def testimony(self) -> str:
        if not self.columns:
            return f"Witness: {self.name} reaches the label, but its variables could not be matched."
        said = []
        if self.forbidding:
            said.append(f"its plan is forbidden by {_listed(self.forbidding)}")
        if self.broken:
            said.append(f"this program's plan breaks its {_listed(self.broken)}")
        if self._other_costs:
            said.append(f"the costs of {self._recosted_names} differ")
        matched = f"{len(self.columns)} of its {len(self.other.plan)} variables are matched"
        found = "; ".join(said) or "no row or cost of those tells the two apart"
        return f"Witness: {self.name} reaches the label, and {matched}: {found}."

    @property
    def is_continuous(self) -> bool:
        return all(variable.kind == "continuous" for variable in self.other.formulation.variables)

    def _has(self, edit: Edit) -> bool:
        """The witness holds each row that reversing gives, or holds it as an equation."""
        for row in _rows_at(edit.formulation, edit.positions):
            if self._contents.isdisjoint({_content(row), _content(row._replace(sense="=="))}):
                return False
        return edit.cause == edits.REVERSED

    def supports(self, edit: Edit) -> bool:
        if edit.cause != edits.SURPLUS:
            return self._has(edit)
        rows = _rows_at(self.own.formulation, edit.positions)
        return self.same_objective and any(breaks(self.plan, row) for row in rows)

    def contradicts(self, edit: Edit) -> bool:
        """The edit forbids the witness's plan, or changes rows that the witness has too."""
        if not self.same_objective or not edit.positions:
            return False
        if edit.cause == edits.WHOLE_UNITS:
            whole = [c for c in edit.positions if edit.formulation.variables[c].kind == "integer"]
            return any(edits.is_fractional(self.plan.get(column, 0.0)) for column in whole)
        rows = _rows_at(self.own.formulation, edit.positions)
        return bool(rows) and all(_content(row) in self._contents for row in rows)

    def edits(self) -> Iterator[Edit]:
        """The wrong program with a few of the witness's statements, or its costs, in place of its own."""
        for group in self.broken[: 2 * MOST_STATEMENTS]:
            yield self._exchange(self._restated([group]), [group])
        for group in self.forbidding[: 2 * MOST_STATEMENTS]:
            if counterparts := self._counterparts(group):
                yield self._exchange([group], counterparts)
        if len(self.forbidding + self.broken) > 1 and len(self.forbidding) <= MOST_STATEMENTS:
            added = list(self.broken)
            for group in self.forbidding:
                added += [other for other in self._counterparts(group) if other not in added]
            if len(added) <= MOST_STATEMENTS:
                yield self._exchange(self.forbidding, added)
        yield from self._recosted()
        yield from self._with_helpers()

    def _restated(self, added: list[Statement]) -> list[Statement]:
        """The own statements that these say differently."""
        groups = outline(self.own.formulation).groups
        found: list[Statement] = [g for g in groups if set(self._counterparts(g)) & set(added)]
        return found if len(found) == 1 else []

    def _counterparts(self, group: Statement) -> list[Statement]:
        """The witness's statement that is most like this one without being it, if any is much like it."""
        mine = [row for row in self._own_rows(group) if _content(row) not in self._contents]
        columns = {column for row in mine for column in row.terms}
        best, most = [], 0.5
        for other, (theirs, count) in self._lacking.items():
            overlap = len(columns & theirs) / max(len(columns | theirs), 1)
            likeness = overlap * min(len(mine), count) / max(len(mine), count)
            if likeness > most:
                best, most = [other], likeness
        return best

    @cached_property
    def _lacking(self) -> dict[Statement, tuple[set[int], int]]:
        """Of each of the witness's statements, the rows that the other lacks: their variables and count."""
        known, lacking = set(map(_content, self.own.formulation.rows)), {}
        for group, rows in self.statements.items():
            if new := [row for row in rows if _content(row) not in known]:
                lacking[group] = {column for row in new for column in row.terms}, len(new)
        return lacking

    def _exchange(self, dropped: list[Statement], added: list[Statement]) -> Edit:
        positions = tuple(position for group in dropped for position in group.members)
        rows = [row for group in added for row in self.statements[group]]
        changed = edits.with_rows(edits.without(self.own.formulation, positions), rows)
        theirs = f"{_listed(added)} of {self.name}"
        if dropped and added:
            cause, words = "different_constraint", f"Replace {_listed(dropped)} by {theirs}"
        elif added:
            cause, words = "missing_constraint", f"Add {theirs}"
        else:
            cause, words = edits.SURPLUS, f"Drop {_listed(dropped)}"
        lines = tuple(line for group in dropped for line in group.lines)
        return Edit(cause, words, changed, lines, searched=False)

    def _with_helpers(self) -> Iterator[Edit]:
        """The statements that need variables of the witness's own, such as the order of a tour's stops."""
        own, other, helpers = self.own.formulation, self.other.formulation, sorted(self._unmatched)
        if not self.same_objective or not 0 < len(helpers) <= len(self.columns) or other.general:
            return
        columns = self.columns | {theirs: mine for mine, theirs in enumerate(helpers, len(own.variables))}
        rows, linking = [], []
        for group in self.statements:
            needing = [row for row in _rows_at(other, group.members) if row.terms.keys() & self._unmatched]
            rows += [_translated(row, columns) for row in needing]
            if any(row.terms.keys() & self.columns.keys() for row in needing):
                linking.append(group)
        if 0 < len(linking) <= MOST_STATEMENTS and other.in_objective.isdisjoint(helpers):
            variables = own.variables + tuple(other.variables[column] for column in helpers)
            changed = edits.with_rows(replace(own, variables=variables), rows)
            words = f"Add {_listed(linking)} of {self.name}, with the {len(helpers)} variables that it needs"
            yield Edit("missing_constraint", words, changed, searched=False)

    @cached_property
    def _other_costs(self) -> dict[int, float]:
        """The witness's cost of each of the wrong program's variables, where it is another."""
        own, other, costs = self.own.formulation, self.other.formulation, {}
        for theirs, mine in self.columns.items():
            cost = other.variables[theirs].cost * other.sign * own.sign
            if not math.isclose(cost, own.variables[mine].cost, rel_tol=1e-9):
                costs[mine] = cost
        return costs

    @property
    def _recosted_names(self) -> str:
        families = outline(self.own.formulation).families
        return _listed(
            [family for family in families if not self._other_costs.keys().isdisjoint(family.members)]
        )

    def _recosted(self) -> Iterator[Edit]:
        own, other = self.own.formulation, self.other.formulation
        if own.maximise != other.maximise or other.in_objective & self._unmatched:
            return
        variables = list(own.variables)
        for column, cost in self._other_costs.items():
            variables[column] = variables[column]._replace(cost=cost)
        parts = [f"the costs of {self._recosted_names}"] if self._other_costs else []
        if own.constant != other.constant:
            parts.append("the objective's constant")
        if parts:
            changed = replace(own, variables=tuple(variables), constant=other.constant)
            lines = (own.objective_line,) if own.objective_line else ()
            words = f"Take {' and '.join(parts)} from {self.name}"
            yield Edit("objective_terms", words, changed, lines, searched=False)


def breaks(plan: Mapping[int, float], row: Row) -> bool:
    """False too where the plan lacks one of the row's variables."""
    if not row.terms.keys() <= plan.keys():
        return False
    parts = [factor * plan[column] for column, factor in row.terms.items()]
    excess = sum(parts) - row.rhs
    broken_by = {"<=": excess, ">=": -excess, "==": abs(excess)}[row.sense]
    return broken_by > _FEASIBLE * max(1.0, abs(row.rhs), *map(abs, parts))


def _translated(row: Row, columns: Mapping[int, int]) -> Row:
    terms = {columns[column]: factor for column, factor in row.terms.items() if column in columns}
    return row._replace(terms=terms, lines=())


def _rows_at(formulation: Formulation, positions: Sequence[int]) -> list[Row]:
    return [formulation.rows[position] for position in positions if position < len(formulation.rows)]


def _content(row: Row) -> Hashable:
    """The same for a row and any multiple of it."""
    terms = sorted(row.terms.items())
    scale = terms[0][1] if terms else 1.0
    sense = row.sense if scale > 0 else edits.OPPOSITE[row.sense]
    return (
        sense,
        f"{row.rhs / scale + 0.0:.8g}",
        *(f"{column} {factor / scale:.8g}" for column, factor in terms),
    )


def _listed(statements: Sequence[Statement]) -> str:
    more = f" and {len(statements) - 5} more" if len(statements) > 5 else ""
    return ", ".join(map(str, statements[:5])) + more
