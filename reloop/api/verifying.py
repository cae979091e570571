"""Tests a program that someone else wrote."""

from collections.abc import Sequence
from dataclasses import replace

from reloop.api.judging import Witnesses, judged, judged_by_model
from reloop.api.result import Result, result_of
from reloop.api.solving import workbench
from reloop.config.settings import SingleConfig
from reloop.errors import InputError
from reloop.method.checks.expectations import expectations, parameter_paths
from reloop.method.checks.tester import execution_findings
from reloop.method.checks.threshold import ThresholdTester
from reloop.method.checks.trace import TraceTester
from reloop.method.findings import Check, Finding
from reloop.method.problem import Problem
from reloop.method.program import Program
from reloop.method.settings import Method
from reloop.runner.job import Job, Sandbox
from reloop.sandbox import LocalSandbox, select

MOST_CHECKS = 200


async def verified(
    job: Job, checks: Sequence[Check], problem: Problem | None, config: SingleConfig, witnesses: Witnesses
) -> Result:
    if len(checks) > MOST_CHECKS:
        raise InputError(f"there are more than the limit of {MOST_CHECKS} checks")
    if problem is None:
        if config.model or config.verifier:
            raise InputError("a model is only used to read the problem's text: pass --problem too")
        sandbox = LocalSandbox(select(config.sandbox, library=config.method.library))
        result = await _tested(await _run(job, sandbox), checks, config.method, sandbox, "")
        return await judged(result, job, witnesses, sandbox, config.method.convention)
    async with workbench(problem, config) as bench:
        program, listed = await _run(job, bench.sandbox), tuple[Check, ...]()
        if program.result.solved and config.method.l2 != "cross":
            listed = await expectations(bench, program)
        result = await _tested(program, (*checks, *listed), config.method, bench.sandbox, problem.text)
        if config.method.l2 == "cross" and witnesses == Witnesses():
            return await judged_by_model(result, job, bench)
        return await judged(result, job, witnesses, bench.sandbox, config.method.convention)


async def _run(job: Job, sandbox: Sandbox) -> Program:
    return Program(job.code, job.data, (await sandbox.run(job)).base, job.files)


async def _tested(
    program: Program, checks: Sequence[Check], method: Method, sandbox: Sandbox, text: str
) -> Result:
    findings = list(execution_findings(program.result, method))
    if program.result.solved and method.l2 != "none":
        tester = (
            TraceTester(method, sandbox, text=text)
            if method.l2 != "threshold"
            else ThresholdTester(method, sandbox)
        )
        unexpected = [Check(path) for path in parameter_paths(program)[:MOST_CHECKS]]
        tested = await tester.test(program, checks or unexpected)
        findings += tested.findings if checks else map(_softened, tested.findings)
    return result_of(program, findings)


def _softened(finding: Finding) -> Finding:
    """With no expectations, nothing says that a parameter has to be used."""
    return replace(finding, severity="info") if finding.path and finding.severity == "warning" else finding
