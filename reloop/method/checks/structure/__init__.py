"""Checks that need only the formulation and its solution. Each module here has one, called `check`."""

import pkgutil
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from importlib import import_module

from reloop.errors import SetupError
from reloop.formulation import Formulation
from reloop.formulation.outline import Outline, outline
from reloop.method import plugins
from reloop.method.findings import Finding
from reloop.runner.job import Execution

_SOUND = "Every variable family is tied into the model, and the optimum is not trivial."


@dataclass(frozen=True)
class Solved:
    """A program that solves, as a check sees it."""

    formulation: Formulation
    result: Execution
    code: str = ""
    text: str = ""
    """The problem's, where it is known."""

    @cached_property
    def outline(self) -> Outline:
        return outline(self.formulation)


def structure_findings(solved: Solved, own_checks: Sequence[str] = ()) -> list[Finding]:
    findings: list[Finding] = []
    for check in _checks():
        findings += check(solved)
    for name in own_checks:
        findings += _own_findings(name, solved)
    if all(finding.severity != "warning" for finding in findings):
        findings.insert(0, Finding("pass", "structure", _SOUND))
    return findings


@cache
def _checks() -> list[Callable[[Solved], Iterable[Finding]]]:
    return [import_module(f"{__name__}.{module.name}").check for module in pkgutil.iter_modules(__path__)]


def _own_findings(name: str, solved: Solved) -> list[Finding]:
    check = plugins.load(name)
    try:
        return list((check() if isinstance(check, type) else check)(solved) or ())
    except Exception as error:
        raise SetupError(f"the check {name} failed: {type(error).__name__}: {error}") from error
