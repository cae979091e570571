"""The `trace` tester, whose warnings are evidence about the model that a program builds."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from reloop.method.execution import Sandbox
from reloop.method.findings import Check, Finding
from reloop.method.program import Program
from reloop.method.settings import Method
from reloop.method.tester import Tested
from reloop.method.verifier import acceptance, integrality
from reloop.method.verifier.inquiry import Inquirer
from reloop.method.verifier.reach import Reach
from reloop.method.verifier.structure import structure


@dataclass
class TraceTester:
    method: Method
    sandbox: Sandbox
    extracted: bool = False
    """`data` is only a model's copy of the text's numbers, so a program may take them from elsewhere."""
    whole_units: integrality.WholeUnits = field(default_factory=integrality.WholeUnits)

    async def test(self, program: Program, checks: Sequence[Check]) -> Tested:
        inquirer = Inquirer(program, self.sandbox)
        reach = Reach(inquirer, self.extracted)
        inquiries = [reach.expected(check) for check in checks]
        if self.method.integrality and program.result.fractional:
            inquiries.append(integrality.integer_optimum(inquirer))
        findings: list[Finding | None] = await inquirer.pursue(inquiries)
        if inquirer.outline:
            findings += structure(inquirer.outline, program.result)
        else:
            findings.append(Finding("untestable", "not_built", "The program failed when it was run again."))
        found = [await self.whole_units.settle(finding, program) for finding in findings if finding]
        return Tested(program, tuple(found), tuple(inquirer.records), inquirer.outline, reach.changes)

    async def objection(self, before: Tested, after: Tested) -> str | None:
        return await acceptance.objection(before, after, self.sandbox)
