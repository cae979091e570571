"""A big-M so small that it cuts off a better plan, or so large that it leaks."""

import ast
from collections.abc import Iterator
from dataclasses import replace

from reloop.formulation import Formulation, Row
from reloop.formulation.outline import Group
from reloop.formulation.plans import violation
from reloop.method.checks.pricing import Priced, Remedy, figure
from reloop.method.checks.structure import Solved
from reloop.method.findings import Finding
from reloop.method.program.syntax import names_in
from reloop.method.words import is_big_m, limit_in, vocabulary, words_of
from reloop.runner.job import Execution

_WHOLE = 1e-5
"""Gurobi takes a variable this close to 0 for 0."""
_HUGE = 1e7
_SAFE = 1e6
"""No big-M is raised beyond this, lest the test itself leak."""
_RAISE = 20
_LINKS = vocabulary("link links linking bigm big activation activate")


def check(solved: Solved) -> Iterator[Finding | Priced]:
    rows = solved.formulation.rows
    for group in solved.outline.groups:
        positions = [position for position in group.members if position < len(rows)]
        switches = {position: _switches(rows[position], solved.formulation) for position in positions}
        switches = {position: columns for position, columns in switches.items() if columns}
        if not switches:
            continue
        size = max(abs(rows[position].terms[columns[0]]) for position, columns in switches.items())
        if leak := _leak(solved, switches, size):
            evidence = f"The big-M in {group} is {size:g}, so large that it leaks. {leak}"
            yield Finding("warning", "big_m_large", evidence, lines=group.lines, subject=group.name)
        elif size < _SAFE / 2 and (word := _marked(solved, group)):
            yield _too_small(solved, group, switches, size, word)


def _switches(row: Row, formulation: Formulation) -> list[int]:
    """The yes-or-no variables with the largest coefficient, if others stand beside them."""
    binaries = [column for column in row.terms if formulation.variables[column].kind == "binary"]
    largest = max((abs(row.terms[column]) for column in binaries), default=0.0)
    switches = [column for column in binaries if abs(row.terms[column]) == largest]
    return switches if row.sense != "==" and largest > 1 and len(switches) < len(row.terms) else []


def _leak(solved: Solved, switches: dict[int, list[int]], size: float) -> str | None:
    plan, formulation = solved.plan, solved.formulation
    if plan is None or size * _WHOLE < 0.1:
        return None
    rounded, loads = list(plan), []
    for position, columns in switches.items():
        row = formulation.rows[position]
        for column in columns:
            rounded[column] = round(plan[column])
        excess = violation(row, rounded)
        if excess > 1e-2 and excess > 10 * violation(row, plan):
            name = formulation.variables[columns[0]].name
            return f"The plan passes {figure(excess)} through `{name}`, which is {plan[columns[0]]:.7g}."
        loads.append(abs(sum(a * plan[column] for column, a in row.terms.items() if column not in columns)))
    if size < _HUGE or size * _WHOLE < 0.05 * max(loads):
        return None
    return (
        f"A solver may take {_WHOLE:g} for 0, which lets {figure(size * _WHOLE)} through a switch that is"
        f" off; the most that the plan sends through one is {figure(max(loads))}."
    )


def _marked(solved: Solved, group: Group) -> str | None:
    """The word that shows the coefficient to be a mere device, and no limit of the problem's."""
    script = solved.script
    statement = script.statement(group.line)
    names = names_in(statement)
    devices = [name for name in names if is_big_m(name)]
    for name in devices:
        values = script.definitions.get(name, [])
        copied = [value for value in values if isinstance(value, ast.Name | ast.Subscript | ast.Attribute)]
        if not any(_is_ceiling(" ".join(names_in(value))) for value in copied):
            return name
    said = f"{group.name} {script.remark(group.line)}"
    links = [word for word in words_of(said) if word in _LINKS]
    is_limit = devices or _is_ceiling(said) or any(map(_is_ceiling, names))
    is_bare = not any(limit_in(name) and "demand" not in name.lower() for name in names)
    is_literal = any(isinstance(node, ast.BinOp) and _has_literal(node) for node in ast.walk(statement))
    return links[0] if links and not is_limit and is_bare and (is_literal or "big" in said.lower()) else None


def _has_literal(node: ast.BinOp) -> bool:
    return isinstance(node.op, ast.Mult) and ast.Constant in (type(node.left), type(node.right))


def _is_ceiling(text: str) -> bool:
    limit = limit_in(text)
    return limit is not None and limit.side == "ceiling"


def _too_small(
    solved: Solved, group: Group, switches: dict[int, list[int]], size: float, word: str
) -> Priced:
    formulation, factor = solved.formulation, min(_RAISE, _SAFE / size)
    rows = list(formulation.rows)
    for position, columns in switches.items():
        rows[position] = _raised(rows[position], columns, factor)
    evidence = (
        f'The coefficient {size:g} in {group} is a big-M, going by the word "{word}", and is so small that it'
        " cuts off a better plan."
    )
    best = solved.result.solver_objective if solved.result.bound is None else solved.result.bound

    def is_better(result: Execution) -> bool:
        gain = ((best or 0.0) - (result.solver_objective or 0.0)) * formulation.sign
        return gain > 2e-4 * max(1.0, abs(best or 0.0))

    remedy = Remedy.solving(f"With {size * factor:g}", replace(formulation, rows=tuple(rows)))
    finding = Finding("warning", "big_m_small", evidence, lines=group.lines, subject=group.name)
    return Priced(finding, [remedy], is_better)


def _raised(row: Row, switches: list[int], factor: float) -> Row:
    """It says the same where its switches make it tightest, and less otherwise."""
    terms, rhs = dict(row.terms), row.rhs
    for column in switches:
        terms[column] *= factor
        if (row.terms[column] > 0) == (row.sense == "<="):  # it was written with `M * (1 - y)`
            rhs += terms[column] - row.terms[column]
    return row._replace(terms=terms, rhs=rhs)
