"""Asks a model which parameters the problem's text requires. It never sees the program."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, Literal, get_args

from reloop.method.findings import Check, Role
from reloop.method.numbers import Number
from reloop.method.program import Program
from reloop.method.prompts import render
from reloop.method.replies import find_list
from reloop.method.sketch import path_list, top_paths
from reloop.method.workbench import Workbench

Test = Literal["constraints", "objective"]

_ROLES: dict[Test, tuple[Role, ...]] = {
    "constraints": ("capacity", "demand"),
    "objective": ("cost", "revenue"),
}
_LONGEST_TEXT = 200


async def expectations(bench: Workbench, program: Program) -> tuple[Check, ...]:
    numbers = parameters_of(program)
    wanted = {"constraints": bench.method.cpt, "objective": bench.method.opt}
    checks: list[Check] = []
    for test in get_args(Test):
        if numbers and wanted[test]:
            prompt = render(
                test, problem=bench.problem.text, paths=path_list(numbers), most=bench.method.max_checks
            )
            listed = {
                check.path: check for check in _checks(find_list(await bench.ask(test, prompt)) or [], test)
            }
            checks += list(listed.values())[: bench.method.max_checks]
    return tuple(checks)


def parameters_of(program: Program) -> tuple[Number, ...]:
    """The numbers in `data`, or else those that the source names."""
    return program.given or tuple(
        replace(number, place=number.place[1:]) if number.place[0] == "data" and number.place[1:] else number
        for number in program.named
    )


def parameter_paths(program: Program) -> list[str]:
    return top_paths([number for number in parameters_of(program) if number.value])


def _checks(entries: list[Any], test: Test) -> Iterator[Check]:
    for entry in entries:
        fields = {key.lower(): value for key, value in entry.items()} if isinstance(entry, dict) else {}
        paths = fields.get("path")
        role: Role = next(
            (role for role in _ROLES[test] if role == _text(fields.get("role")).lower()), "other"
        )
        for path in filter(None, map(_text, paths if isinstance(paths, list) else [paths])):
            yield Check(path, role, _text(fields.get("description")), in_objective=test == "objective")


def _text(value: object) -> str:
    text = " ".join(value.split())[:_LONGEST_TEXT] if isinstance(value, str) else ""
    return text.encode(errors="replace").decode()  # JSON can spell half a character
