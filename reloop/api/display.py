"""Prints the result of `verify` or `solve`."""

import json
from collections.abc import Iterator
from dataclasses import asdict
from typing import get_args

from rich.text import Text

from reloop.api.result import Result
from reloop.method.checks.wording import counted, listed
from reloop.method.findings import Severity
from reloop.terminal import console, inert

_STYLES = {
    "fatal": "bold red",
    "warning": "bold yellow",
    "info": "cyan",
    "pass": "green",
    "untestable": "magenta",
}
_VERDICTS = {
    "confirmed": "CONFIRMED: independent evidence agrees with this answer.",
    "depends": "DEPENDS: the answer turns on a question that only you can settle.",
    "disputed": "DISPUTED: do not rely on this answer yet.",
    "refuted": "REFUTED: this answer is wrong.",
    "unchecked": "UNCHECKED: no independent evidence could be had.",
}
_MOST_VALUES = 50


def as_json(result: Result) -> str:
    return json.dumps({**asdict(result), "summary": summary(result)}, indent=2)


def display(result: Result, json_only: bool, solution: bool) -> None:
    if json_only:
        print(as_json(result))
        return
    screen, findings = console(), list(result.findings)
    if _is_judged(result):
        verdict = findings.pop(0)
        screen.print(Text(_VERDICTS[verdict.kind], _STYLES[verdict.severity]), soft_wrap=True)
        screen.print(inert(verdict.evidence) + "\n", soft_wrap=True)
    screen.print(inert("\n".join(_heading(result, solution))) + "\n", soft_wrap=True)
    for finding in sorted(findings, key=lambda finding: get_args(Severity).index(finding.severity)):
        label = Text(f"{finding.severity.upper():11}", _STYLES[finding.severity])
        screen.print(
            Text.assemble(label, inert(finding.evidence).replace("\n", "\n" + " " * 11)), soft_wrap=True
        )
    screen.print("\n" + inert(summary(result)), soft_wrap=True)


def summary(result: Result) -> str:
    coverage = result.coverage
    if result.objective is None:
        return "The program has no solution, so nothing was tested."
    parts = [f"{counted(len(result.faults), 'warning')}." if result.faults else "No warning."]
    if _is_judged(result) and not coverage.tested:
        return f"Verdict: {result.verdict}. {parts[0]}"
    if coverage.tested:
        parts.append(f"Tested {counted(coverage.tested, 'parameter')}.")
    else:
        parts = [*parts * bool(result.faults), "NOT CHECKED: no parameter could be tested."]
    if coverage.untestable:
        parts.append(f"{coverage.untestable} could not be tested.")
    if coverage.not_checked:
        parts.append(f"No check names {listed(coverage.not_checked)}.")
    elif not coverage.tested + coverage.untestable:
        parts.append("Only numbers in `data`, or assigned to a name in the source, can be.")
    return " ".join(parts)


def _is_judged(result: Result) -> bool:
    return bool(result.findings) and result.findings[0].kind in _VERDICTS


def _heading(result: Result, solution: bool) -> Iterator[str]:
    if solution and result.code:
        yield from [f"data = {result.data!r}\n"] * (result.data is not None)
        yield result.code
    yield f"status: {result.status}"
    if result.objective is not None:
        yield f"objective: {result.objective:.12g}"
    if solution:
        yield from (f"  {name} = {value:.10g}" for name, value in list(result.values.items())[:_MOST_VALUES])
        if len(result.values) > _MOST_VALUES:
            yield f"  ... and {len(result.values) - _MOST_VALUES} more that are not zero; --json lists all"
