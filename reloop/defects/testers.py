"""The testers that the study compares."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from reloop.method.execution import Execution, Executions, Job, Sandbox
from reloop.method.findings import Check, Finding
from reloop.method.program import Program
from reloop.method.settings import Method
from reloop.method.tester import Tested, Tester
from reloop.method.threshold import ThresholdTester
from reloop.method.verifier import TraceTester

_FACTORS = (1e-4, 1e-3, 1e-2)


def testers(method: Method, sandbox: Sandbox) -> dict[str, Tester]:
    shared = _Remembering(sandbox)
    return {
        "trace": TraceTester(replace(method, integrality=False), sandbox),
        **{
            f"threshold x{factor:g}": ThresholdTester(
                replace(method, capacity_factor=factor, cost_factor=factor), shared
            )
            for factor in _FACTORS
        },
        "two-way": TwoWayTester(method, shared),
    }


class TwoWayTester(ThresholdTester):
    """The paper's control: with no roles, scale each parameter down and up. Either effect clears it."""

    async def test(self, program: Program, checks: Sequence[Check]) -> Tested:
        roleless = [Check(check.path, in_objective=check.is_objective_term) for check in checks]
        down, up = [
            await ThresholdTester(replace(self.method, other_factor=factor), self.sandbox).test(
                program, roleless
            )
            for factor in (self.method.capacity_factor, self.method.demand_factor)
        ]
        findings = tuple(min(pair, key=_doubt) for pair in zip(down.findings, up.findings, strict=True))
        return Tested(program, findings, down.probes + up.probes)


def _doubt(finding: Finding) -> int:
    return ("pass", "info", "untestable", "warning").index(finding.severity)


@dataclass
class _Remembering:
    """The threshold testers have most of their probes in common. Each is still charged for its own."""

    sandbox: Sandbox
    _known: dict[str, Execution] = field(default_factory=dict)

    async def run(self, job: Job) -> Executions:
        keys = [repr((job.code, probe)) for probe in job.probes]
        new = {key: probe for key, probe in zip(keys, job.probes, strict=True) if key not in self._known}
        if new:
            done = await self.sandbox.run(replace(job, probes=tuple(new.values())))
            self._known.update(zip(new, done.probes, strict=True))
        return Executions(Execution("skipped"), tuple(self._known[key] for key in keys))
