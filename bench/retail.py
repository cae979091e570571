"""L1 and a test of every parameter of the retail reference program. HiGHS solves on both sides."""

import asyncio
from collections.abc import Iterator
from typing import Any

from bench import baseline
from bench.measurement import Measurement, Stopwatch, ready, speed_up
from reloop.benchmarks.retail import reference
from reloop.benchmarks.retail.instances import archetypes, instance
from reloop.method.execution import Job, Sandbox
from reloop.method.expectations import parameter_paths
from reloop.method.findings import Check
from reloop.method.program import Program
from reloop.method.settings import Method
from reloop.method.threshold import scaled
from reloop.method.verifier import TraceTester
from reloop.sandbox import LocalSandbox

_METHOD = Method()


def trace_against_thresholds(small: bool) -> Iterator[Measurement]:
    sandbox = LocalSandbox(ready("bubblewrap", "highs"))
    families = {name.split("_")[1]: name for name in reversed(archetypes())}
    names = sorted(families.values())[: 1 if small else None]
    ours, theirs = Stopwatch(), Stopwatch()
    our_solves = their_solves = parameters = 0
    for name in names:
        with ours.running():
            program, solves = asyncio.run(_traced(instance(name), sandbox))
        checks = _every_parameter(program)
        probes = [scaled(program, check.path, getattr(_METHOD, f"{check.role}_factor")) for check in checks]
        with theirs.running():
            printed = baseline.outputs(program.job(probes), baseline.THROUGH_MPS)
        baseline.require_same([program.result.objective], printed[:1])
        our_solves += solves
        their_solves += sum("solver called" in output for output in printed)
        parameters += len(checks)
    yield speed_up(f"{len(names)} instances, {parameters} parameters, `trace`, bubblewrap", ours, theirs, 2)
    share = f"{their_solves / our_solves:.1f}x fewer"
    yield Measurement("solver calls for the same", str(our_solves), str(their_solves), share)


async def _traced(data: dict[str, Any], sandbox: Sandbox) -> tuple[Program, int]:
    """The program after L1, and the solver calls of L1 and L2 together."""
    code = reference.program()
    program = Program(code, data, (await sandbox.run(Job(code, data))).base)
    tested = await TraceTester(_METHOD, sandbox).test(program, _every_parameter(program))
    return program, program.result.solves + sum(probe.solves for probe in tested.probes)


def _every_parameter(program: Program) -> list[Check]:
    """With the role that the problem gives it, if any."""
    listed = {check.path: check for check in reference.checks(program.data or {})}
    return [listed.get(path, Check(path)) for path in parameter_paths(program)]
