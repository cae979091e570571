"""The whole method, for one problem."""

from reloop.method import plugins
from reloop.method.chat import ChatModel
from reloop.method.checks.expectations import expectations
from reloop.method.checks.integrality import WholeUnits
from reloop.method.checks.tester import Tester, execution_findings
from reloop.method.checks.threshold import ThresholdTester
from reloop.method.checks.trace import TraceTester
from reloop.method.findings import Finding
from reloop.method.generation import DIRECT, gather_data, generate, regenerate
from reloop.method.generation.vote import winner
from reloop.method.problem import Problem
from reloop.method.program import Program
from reloop.method.repair.loop import Repairer
from reloop.method.settings import Method
from reloop.method.stage import STAGES
from reloop.method.story import Attempt, Step
from reloop.method.workbench import Workbench
from reloop.runner.job import Sandbox


async def solve(
    problem: Problem,
    method: Method,
    model: ChatModel,
    sandbox: Sandbox,
    *,
    verifier: ChatModel | None = None,
    repeat: int = 0,
    journal: list[Step] | None = None,
) -> Attempt:
    """`journal` receives each step as it happens, so that an infrastructure error loses none."""
    bench = Workbench(problem, method, model, sandbox, verifier, repeat, [] if journal is None else journal)
    first = program = await _first_program(bench)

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
    return Attempt(
        program.code,
        program.data,
        program.result,
        findings,
        tuple(bench.steps),
        first.result,
        unrepaired.result,
    )


def stage_names() -> list[str]:
    """Importing this module has declared every stage of the method."""
    return list(STAGES)


async def _first_program(bench: Workbench) -> Program:
    if bench.method.function:
        code = await plugins.load(bench.method.function)(bench)
        return await bench.run(DIRECT, code, bench.problem.data)
    data = await gather_data(bench)
    return winner([await generate(bench, data, sample) for sample in range(bench.method.samples)])


def _tester(bench: Workbench) -> Tester:
    if bench.method.l2 == "threshold":
        return ThresholdTester(bench.method, bench.sandbox)
    extracted = bench.problem.data is None
    return TraceTester(bench.method, bench.sandbox, extracted, WholeUnits(bench), bench.problem.text)
