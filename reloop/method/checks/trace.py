"""The `trace` tester, whose warnings are evidence about the formulation that a program builds."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from reloop.method.checks import integrality
from reloop.method.checks.parameters.reach import Reach
from reloop.method.checks.probing import Prober
from reloop.method.checks.structure import Solved, structure_findings
from reloop.method.checks.tester import Tested
from reloop.method.findings import Check, Finding
from reloop.method.program import Program
from reloop.method.repair import acceptance
from reloop.method.settings import Method
from reloop.runner.job import Sandbox


@dataclass
class TraceTester:
    method: Method
    sandbox: Sandbox
    extracted: bool = False
    """`data` is only a model's copy of the text's numbers, so a program may take them from elsewhere."""
    whole_units: integrality.WholeUnits = field(default_factory=integrality.WholeUnits)
    text: str = ""
    """The problem's, where it is known."""

    async def test(self, program: Program, checks: Sequence[Check]) -> Tested:
        prober = Prober(program, self.sandbox)
        reach = Reach(prober, self.extracted)
        probings = [reach.expected(check) for check in checks]
        if self.method.integrality and program.result.fractional:
            probings.append(integrality.integer_optimum(prober))
        findings: list[Finding | None] = await prober.run_together(probings)
        if prober.formulation:
            solved = Solved(prober.formulation, program.result, program.code, self.text)
            findings += structure_findings(solved, self.method.checks)
        else:
            findings.append(Finding("untestable", "not_built", "The program failed when it was run again."))
        found = [await self.whole_units.settle(finding, program) for finding in findings if finding]
        return Tested(program, tuple(found), tuple(prober.records), prober.formulation, reach.changes)

    async def objection(self, before: Tested, after: Tested) -> str | None:
        return await acceptance.objection(before, after, self.sandbox, self.text)
