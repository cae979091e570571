"""The whole method, for one problem."""

from reloop.method.chat import ChatModel
from reloop.method.execution import Sandbox
from reloop.method.expectations import expectations
from reloop.method.findings import Finding
from reloop.method.generation import gather_data, generate, regenerate
from reloop.method.problem import Problem
from reloop.method.repair import Repairer
from reloop.method.settings import Method
from reloop.method.tester import Tester, execution_findings
from reloop.method.threshold import ThresholdTester
from reloop.method.trace import Step, Trace
from reloop.method.verifier import TraceTester
from reloop.method.verifier.integrality import WholeUnits
from reloop.method.vote import winner
from reloop.method.workbench import Workbench


async def solve(
    problem: Problem,
    method: Method,
    model: ChatModel,
    sandbox: Sandbox,
    *,
    verifier: ChatModel | None = None,
    repeat: int = 0,
    journal: list[Step] | None = None,
) -> Trace:
    """`journal` receives each step as it happens, so that an infrastructure error loses none."""
    bench = Workbench(problem, method, model, sandbox, verifier, repeat, [] if journal is None else journal)
    data = await gather_data(bench)
    first = program = winner([await generate(bench, data, sample) for sample in range(method.samples)])

    for attempt in range(1, method.regenerations + 1):
        if program.result.solved or program.result.status == "context_overflow":
            break
        program = await regenerate(bench, program, attempt)
    unrepaired = program
    findings: tuple[Finding, ...] = ()

    if program.result.solved and method.l2 != "none":
        tested = await Repairer(bench, _tester(bench), await expectations(bench, program)).improve(program)
        program, findings = tested.program, tested.findings

    findings = (*execution_findings(program.result, method), *findings)
    return Trace(
        program.code, data, program.result, findings, tuple(bench.steps), first.result, unrepaired.result
    )


def _tester(bench: Workbench) -> Tester:
    if bench.method.l2 == "threshold":
        return ThresholdTester(bench.method, bench.sandbox)
    extracted = bench.problem.data is None
    return TraceTester(bench.method, bench.sandbox, extracted, WholeUnits(bench))
