"""Fractional solutions. Only the problem's text can say whether they are wrong."""

import math
import re
from dataclasses import dataclass, replace

from reloop.method.chat import Reply
from reloop.method.findings import Finding
from reloop.method.program import Program
from reloop.method.prompts import render
from reloop.method.replies import find_list
from reloop.method.verifier.inquiry import Inquirer, Inquiry
from reloop.method.verifier.places import listed
from reloop.method.workbench import Workbench

MOST_VARIABLES = 1000
"""Beyond this, the integer model would take far longer than every other check together."""


def integer_optimum(inquirer: Inquirer) -> Inquiry[Finding | None]:
    yield []  # the first round gives the model's size
    base, families = inquirer.program.result, inquirer.outline.families if inquirer.outline else ()
    outcome = "The model is too large to solve again in whole numbers."
    if sum(family.continuous for family in families) <= MOST_VARIABLES:
        (result,) = yield [inquirer.trial("in whole numbers", {}, "integer")]
        whole, fractional = result.solver_objective, base.solver_objective or 0.0
        if whole is not None and math.isclose(whole, fractional, rel_tol=1e-9, abs_tol=1e-9):
            return None
        best = "the optimum" if result.status == "optimal" else "the best solution found"
        outcome = f"In whole numbers it ends in {result.status}."
        if whole is not None:
            outcome = f"In whole numbers {best} is {whole:.10g}, against {fractional:.10g}."
    evidence = f"Continuous variables come out fractional: {_shown(base.fractional)}. {outcome}"
    return Finding("info", "fractional", evidence)


@dataclass
class WholeUnits:
    """Asks once which variables the text wants whole. With no model to ask, none."""

    bench: Workbench | None = None
    _stems: set[str] | None = None

    async def settle(self, finding: Finding, program: Program) -> Finding:
        if finding.kind != "fractional" or self.bench is None:
            return finding
        values = program.result.fractional
        if self._stems is None:
            variables = "\n".join(f"- {name} = {value:g}" for name, value in values.items())
            prompt = render("integrality", problem=self.bench.problem.text, variables=variables)
            self._stems = set(map(_stem, _named(await self.bench.ask("integrality", prompt), list(values))))
        split = {name: value for name, value in values.items() if _stem(name) in self._stems}
        if not split:
            return finding
        evidence = (
            f"The text wants whole units, but the solution has {_shown(split)}. Make such variables integer."
        )
        return replace(finding, severity="warning", evidence=evidence)


def _named(reply: Reply, offered: list[str]) -> list[str]:
    names = find_list(reply)
    if names is None:
        return offered if re.match(r"\W*yes\b", reply.text, re.IGNORECASE) else []
    return [name for name in names if isinstance(name, str)]


def _stem(name: str) -> str:
    """What a variable shares with the rest of its family."""
    return re.sub(r"\[.*|\d+", "", name)


def _shown(values: dict[str, float]) -> str:
    return listed([f"{name} = {value:g}" for name, value in values.items()])
