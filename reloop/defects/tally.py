"""Adds the study's outcomes up, for the terminal and for JSON."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from rich.table import Table

from reloop.defects.harm import HARMS
from reloop.defects.inject import Kind
from reloop.defects.study import Design, Injected, Studied
from reloop.terminal import console, inert

_KINDS: dict[Kind, str] = {
    "constraint": "dropped constraint with a parameter",
    "structure": "dropped constraint without one",
    "term": "dropped objective term",
    "sense": "flipped sense",
    "hardcoded": "hard-coded data",
}
_EFFECTS = {"changes": "answer changes", "keeps": "same answer"}

Share = dict[str, int]


def tally(outcomes: Sequence[Studied], design: Design) -> dict[str, Any]:
    done = [outcome for outcome in outcomes if outcome.error is None]
    injected = [fault for outcome in done for fault in outcome.injected]
    return {
        "testers": {name: _figures(name, done, injected, design) for name in design.testers},
        "caught_by_l1": sum(fault.effect == "fails" for fault in injected),
        "idle": sum(fault.effect == "idle" for fault in injected),
        "errors": {outcome.name: outcome.error for outcome in outcomes if outcome.error},
        "programs": [asdict(outcome) for outcome in done],
    }


def _figures(name: str, done: list[Studied], injected: list[Injected], design: Design) -> dict[str, Any]:
    correct = [outcome.intact[name] for outcome in done if outcome.correct]
    return {
        "found": {kind: _found(name, kind, injected) for kind in design.kinds},
        "repairs_accepted": _share([f.objections[name] is None for f in injected if name in f.objections]),
        "harmful_refused": {harm: _refused(name, harm, injected) for harm in HARMS},
        "correct_warned": _share([bool(intact.warnings) for intact in correct]),
        "false_alarms": sum(len(intact.warnings) for intact in correct),
        "wrong_warned": _share(
            [bool(outcome.intact[name].warnings) for outcome in done if not outcome.correct]
        ),
        "solver_calls": sum(intact.solver_calls for intact in correct),
    }


def _found(name: str, kind: Kind, injected: list[Injected]) -> dict[str, Share]:
    shares = {}
    for effect in _EFFECTS:
        shares[effect] = _share([f.found[name] for f in injected if (f.kind, f.effect) == (kind, effect)])
    return shares


def _refused(name: str, harm: str, injected: list[Injected]) -> Share:
    tried = [fault.harmful.get(harm, {}) for fault in injected]
    return _share([objections[name] is not None for objections in tried if name in objections])


def _share(flags: list[bool]) -> Share:
    return {"count": sum(flags), "of": len(flags)}


def print_tally(figures: dict[str, Any], design: Design) -> None:
    testers = figures["testers"].values()
    rows = {}
    for kind in design.kinds:
        for effect, words in _EFFECTS.items():
            rows[f"Found: {_KINDS[kind]}, {words}"] = [tester["found"][kind][effect] for tester in testers]
    rows["Exact repairs of found faults accepted"] = [tester["repairs_accepted"] for tester in testers]
    for harm in HARMS:
        rows[f"Harmful repairs refused: {harm}"] = [tester["harmful_refused"][harm] for tester in testers]
    rows["Real silent failures warned about"] = [tester["wrong_warned"] for tester in testers]
    rows["Correct programs warned about"] = [tester["correct_warned"] for tester in testers]
    table = Table("", *design.testers, title="Defect study")
    for heading, shares in rows.items():
        if any(share["of"] for share in shares):
            table.add_row(heading, *map(_shown, shares))
    table.add_row("False alarms on them", *(str(tester["false_alarms"]) for tester in testers))
    table.add_row("Solver calls to test them", *(str(tester["solver_calls"]) for tester in testers))
    screen = console()
    screen.print(table)
    screen.print(
        f"Not counted: {figures['caught_by_l1']} faults that L1 catches,"
        f" and {figures['idle']} that leave the model as it was."
    )
    for name, error in figures["errors"].items():
        screen.print(inert(f"Not studied: {name}: {error}"), soft_wrap=True)


def _shown(share: Share) -> str:
    return f"{share['count']}/{share['of']} ({share['count'] / share['of']:.1%})" if share["of"] else "-"
