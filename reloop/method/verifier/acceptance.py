"""A repair stands on evidence, however far the objective moves."""

from collections.abc import Iterator

from reloop.method.execution import Sandbox
from reloop.method.expectations import parameter_paths
from reloop.method.findings import Finding, warnings
from reloop.method.outline import Change, Group, Outline
from reloop.method.tester import Tested
from reloop.method.verifier.inquiry import Inquirer

_MAY_MOVE = ("misplaced", "direction")
"""To mend these, a repair has to change the constraints that the warning names."""


async def objection(before: Tested, after: Tested, sandbox: Sandbox) -> str | None:
    old, new = warnings(before.findings), warnings(after.findings)
    if added := [finding for finding in new if _key(finding) not in map(_key, old)]:
        return f"a new warning appeared: {added[0].evidence}"
    if before.outline is None or after.outline is None:
        return "its model could not be examined"
    loss = next(_lost_tests(before, after), None) or next(
        _lost_structure(before.outline, after.outline, old), None
    )
    if loss is None and len(new) >= len(old):
        return "no warning went away"
    return loss or await _lost_parameter(before, after, sandbox)


def _key(finding: Finding) -> tuple[str, str | None, str]:
    return finding.kind, finding.path, finding.subject


def _lost_tests(before: Tested, after: Tested) -> Iterator[str]:
    """A finding that can no longer be tested has not gone."""
    tested = {finding.path for finding in before.findings if finding.severity != "untestable"}
    warned = {finding.path for finding in warnings(before.findings)}
    for finding in after.findings:
        if finding.severity == "untestable" and finding.path in tested:
            yield finding.evidence
        if finding.kind == "callback" or (
            finding.path in warned and finding.kind in ("hard_coded", "printed_only")
        ):
            yield f"the warning is hidden, not mended: {finding.evidence}"


def _lost_structure(old: Outline, new: Outline, faults: tuple[Finding, ...]) -> Iterator[str]:
    if sum(len(family.members) for family in new.families) < sum(
        len(family.members) for family in old.families
    ):
        yield "it removed variables"
    if sum(family.costed for family in new.families) < sum(family.costed for family in old.families):
        yield "it removed variables from the objective"
    blamed = {line for fault in faults if fault.kind in _MAY_MOVE for line in fault.lines}
    # A reversed constraint can be behind any fault of structure.
    may_turn = any(fault.path is None and fault.kind != "fractional" for fault in faults)
    spare = list(new.groups)
    changed = [
        group for group in old.groups if not _take(spare, [g for g in spare if g.digest == group.digest])
    ]
    for group in changed:
        heirs = [heir for heir in spare if _succeeds(group, old, heir, new, may_turn)]
        if not _take(spare, heirs) and group.line not in blamed:
            yield f"it removed or weakened the constraints {group}"


def _take(spare: list[Group], matches: list[Group]) -> bool:
    if matches:
        spare.remove(matches[0])
    return bool(matches)


def _succeeds(group: Group, old: Outline, heir: Group, new: Outline, may_turn: bool) -> bool:
    """The same constraints, with perhaps more rows or terms."""
    held = {old.families[index].name for index in group.families}
    return (heir.name.startswith(group.name) or group.name.startswith(heir.name or "\0")) and (
        len(heir.members) >= len(group.members)
        and held <= {new.families[index].name for index in heir.families}
        and (heir.senses == group.senses or may_turn)
    )


async def _lost_parameter(before: Tested, after: Tested, sandbox: Sandbox) -> str | None:
    """Every parameter counts here, whether or not anyone listed it."""
    program = before.program
    moving = {
        n
        for f in warnings(before.findings)
        if f.path and f.kind in _MAY_MOVE
        for n in program.parameter(f.path)
    }
    paths = [path for path in parameter_paths(program) if moving.isdisjoint(program.parameter(path))]
    old = await footprints(before, paths, sandbox)
    used = {path: was for path, was in old.items() if was and was.changed}
    for path, now in (await footprints(after, list(used), sandbox)).items():
        if now and not _covers(now, used[path]):
            return f"`{path}` reaches less of the model than before"
    return None


async def footprints(tested: Tested, paths: list[str], sandbox: Sandbox) -> dict[str, Change | None]:
    """How the model changes with each parameter. Those that were tested need no new probe."""
    program, known = tested.program, dict(tested.changes)
    if others := [path for path in paths if path not in known]:
        inquirer = Inquirer(program, sandbox)
        nudges = [inquirer.nudge(path, [n for n in program.parameter(path) if n.value]) for path in others]
        known.update(zip(others, (nudge.change for nudge in await inquirer.pursue(nudges)), strict=True))
    return {path: known[path] for path in paths}


def _covers(now: Change, was: Change) -> bool:
    if now.reshaped or was.reshaped:
        return now.changed
    as_wide = len(now.rows) + len(now.bounds) >= len(was.rows) + len(was.bounds)
    return as_wide and (now.objective or now.feeds_objective or not was.objective)
