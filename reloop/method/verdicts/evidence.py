"""Gathers what the checker and the solver can say about a program, given a second one."""

from dataclasses import dataclass

from reloop.formulation import Formulation
from reloop.formulation.edits import in_fractions, in_whole_units
from reloop.formulation.outline import is_unnamed
from reloop.method.checks.integrality import MOST_VARIABLES, SECONDS
from reloop.method.verdicts.checker import Checker, plan_of
from reloop.method.verdicts.judge import Evidence, Second, agree
from reloop.runner.job import Execution, Job, Probe, Sandbox


@dataclass(frozen=True)
class _Units:
    """One program's optimum as it stands, in fractions and in whole units."""

    own: Execution
    fractional: Execution
    whole: Execution


async def gather(
    result: Execution, second: Second | None, checker: Checker | None, sandbox: Sandbox
) -> Evidence:
    """`result`, and that of the second program, come from runs that captured their formulations."""
    assert result.formulation
    rivals, only_whole_units = [], False
    others = [second.result, *(doubt.result for doubt in second.questions)] if second else []
    if second and any(other.solved and not agree(result, other) for other in others):
        own, theirs = await _in_other_units([result, second.result], sandbox)
        only_whole_units = _only_units_differ(own, theirs) or _only_units_differ(theirs, own)
        rivals = _checkable(result, [own.fractional, second.result])
    if checker is None:
        return Evidence(result, None, second, only_whole_units)
    plans = [plan_of(run.formulation, run.plan) for run in (result, *rivals) if run.formulation]
    inspection, *of_rivals = await checker.inspect(plans, sandbox)
    ruled_out = []
    for rival, theirs_inspected in zip(rivals, of_rivals, strict=True):
        if theirs_inspected.violations and not theirs_inspected.unfounded and rival.objective is not None:
            ruled_out.append(rival.objective)
    return Evidence(result, inspection, second, only_whole_units, tuple(ruled_out))


async def _in_other_units(results: list[Execution], sandbox: Sandbox) -> list[_Units]:
    formulations = [result.formulation for result in results if result.formulation and result.solved]
    if len(formulations) < len(results) or max(len(f.variables) for f in formulations) > MOST_VARIABLES:
        return [_Units(result, Execution("skipped"), Execution("skipped")) for result in results]
    # Yes-or-no variables are the question only where the other program has none.
    binaries_too = not all(map(_has_binaries, formulations))
    probes = []
    for formulation in formulations:
        for edited in (in_fractions(formulation, binaries_too), in_whole_units(formulation)):
            probes.append(Probe(mode="capture", formulation=edited, seconds=SECONDS))
    done = (await sandbox.run(Job("", probes=tuple(probes), mode=None))).probes
    return [_Units(*runs) for runs in zip(results, done[::2], done[1::2], strict=True)]


def _has_binaries(formulation: Formulation) -> bool:
    return any(variable.kind == "binary" for variable in formulation.variables)


def _only_units_differ(split: _Units, whole: _Units) -> bool:
    """They are one in fractions and, where both can be solved so, one in whole units."""
    if (
        not split.own.fractional
        or agree(split.own, whole.own)
        or not agree(split.fractional, whole.fractional)
    ):
        return False
    if split.own.prints_another_objective != whole.own.prints_another_objective:
        return False
    return agree(split.whole, whole.whole) or not (split.whole.solved or whole.whole.solved)


def _checkable(result: Execution, rivals: list[Execution]) -> list[Execution]:
    """Other optima whose plans are in the names that the checker knows."""
    assert result.formulation
    names, checkable = {variable.name for variable in result.formulation.variables}, []
    for rival in rivals:
        if rival.formulation and rival.solved and not agree(result, rival):
            theirs = {variable.name for variable in rival.formulation.variables}
            if rival is rivals[0] or (theirs == names and not any(map(is_unnamed, names))):
                checkable.append(rival)
    return checkable
