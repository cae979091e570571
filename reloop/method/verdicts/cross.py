"""The `cross` tester: judge by independent evidence, and repair from the counterexample."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from reloop.method.checks.tester import Tested
from reloop.method.checks.trace import TraceTester
from reloop.method.findings import Check, warnings
from reloop.method.program import Program
from reloop.method.repair.loop import Repairer
from reloop.method.story import Repair, Review
from reloop.method.verdicts.checker import Checker, ask_for_checker
from reloop.method.verdicts.evidence import gather
from reloop.method.verdicts.judge import Second, agree, judge
from reloop.method.verdicts.second import ask_for_second, with_other_readings
from reloop.method.verdicts.verdict import Verdict, figure
from reloop.method.workbench import Workbench

_FROM_WORST = ("refuted", "disputed", "unchecked", "depends", "confirmed")


async def cross_check(bench: Workbench, program: Program) -> Tested:
    other = await ask_for_second(bench)
    second = await with_other_readings(other, bench.sandbox)
    tester = CrossTester(bench, second, await ask_for_checker(bench, program))
    tested = await Repairer(bench, tester, ()).improve(program)
    if bench.method.repairs and other.result.solved and _rank(tested) <= _FROM_WORST.index("disputed"):
        tested = await _second_if_better(bench, tested, other)
    return replace(tested, findings=tested.verdict.before(tested.findings)) if tested.verdict else tested


@dataclass(frozen=True)
class CrossTester:
    bench: Workbench
    second: Second | None
    checker: Checker | None

    async def test(self, program: Program, checks: Sequence[Check]) -> Tested:
        bench = self.bench
        evidence = await gather(program.result, self.second, self.checker, bench.sandbox)
        verdict = judge(evidence, bench.method.convention)
        method, extracted = replace(bench.method, integrality=False), bench.problem.data is None
        tested = await TraceTester(method, bench.sandbox, extracted, text=bench.problem.text).test(
            program, checks
        )
        findings = tested.findings
        if verdict.name in (
            "confirmed",
            "depends",
        ):  # another program's agreement outweighs a doubt of structure
            findings = tuple(replace(f, severity="info") if f.severity == "warning" else f for f in findings)
        if verdict.name == "refuted":  # a dispute is no counterexample, so it starts no repair
            findings = verdict.before(findings)
        return replace(tested, findings=findings, verdict=verdict)

    async def objection(self, before: Tested, after: Tested) -> str | None:
        assert after.verdict
        if after.verdict.name == "refuted" or _rank(after) < _rank(before):
            return f"it is {after.verdict.name}. {after.verdict.evidence}"
        if after.verdict.name == "unchecked" and _rank(before) == 0:
            return "the checker cannot read its plan"
        if _rank(after) == _rank(before) and len(warnings(after.findings)) >= len(warnings(before.findings)):
            return "no warning went away"
        return None


def _rank(tested: Tested) -> int:
    return _FROM_WORST.index(tested.verdict.name if tested.verdict else "unchecked")


async def _second_if_better(bench: Workbench, first: Tested, other: Program) -> Tested:
    """A plan is a witness: one that passes a checker outranks a rejected plan, and any worse optimum."""
    own, theirs = first.program.result, other.result
    assert own.formulation and own.objective is not None and theirs.objective is not None
    is_rejected = _rank(first) == 0 or agree(own, theirs)  # two that agree are disputed only by the checker
    if not is_rejected and (theirs.objective - own.objective) * own.formulation.sign > 0:
        return first
    tested = await CrossTester(bench, None, await ask_for_checker(bench, other)).test(other, ())
    if not tested.verdict or tested.verdict.name != "confirmed":
        return first
    if is_rejected:
        verdict = Verdict("confirmed", "The second program's plan passes a checker, and the first's did not.")
    else:  # both plans pass, so one checker is all that speaks for the better one
        said = f"The second program's plan passes a checker, and beats the first's {figure(own.objective)}."
        verdict = Verdict("disputed", said)
    reason = f"the second program takes over. {verdict.evidence}"
    bench.steps.append(Review(tested.findings, tested.probes, verdict=verdict))
    bench.steps.append(
        Repair(first.program.code, other.code, "kept", reason, own.objective, theirs.objective)
    )
    return replace(tested, verdict=verdict)
