"""Of the edits that reach the label, the one that is a cause and no coincidence."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from reloop.benchmarks.items import Label
from reloop.explain.proof import labels
from reloop.explain.proof.edits import REVERSED, SURPLUS, WHOLE_UNITS, Edit
from reloop.explain.proof.witness import Witness
from reloop.runner.job import Execution

EITHER = "surplus_or_reversed_constraint"
MOST_DECOYS = 2
"""Of `labels.DECOYS`. A search that hits more would "explain" over a tenth of wrong labels."""


@dataclass(frozen=True)
class Trial:
    edit: Edit
    result: Execution


@dataclass(frozen=True)
class Selection:
    trial: Trial | None = None
    remark: str = ""
    """Why it is no coincidence, or why what reached the label may be one."""


def choose(trials: Sequence[Trial], label: Label, answer: float, witnesses: Sequence[Witness]) -> Selection:
    reaching = [trial for trial in trials if labels.reaches(trial.result, label)]
    hits = [hit for hit in reaching if not any(witness.contradicts(hit.edit) for witness in witnesses)]
    # One statement reversed, then one dropped, says more than the witness's rows in their place.
    for cause in (REVERSED, SURPLUS):
        for hit in hits:
            if hit.edit.cause == cause and any(witness.supports(hit.edit) for witness in witnesses):
                return Selection(hit if cause == REVERSED else _named(hit, hits))
    for hit in hits:
        if not hit.edit.searched:
            return Selection(hit)
    if not hits:
        return Selection(remark=_doubt(reaching[0], "the witness speaks against it") if reaching else "")
    whole = [hit for hit in hits if not hit.edit.partial]
    if whole:
        return _unaided(whole, [trial for trial in trials if not trial.edit.partial], label, answer)
    return _unaided(hits, trials, label, answer)


def _unaided(hits: list[Trial], trials: Sequence[Trial], label: Label, answer: float) -> Selection:
    """With no witness to speak for it, an edit must be alone, and the label hard to hit."""
    first = hits[0]
    if first.edit.cause != WHOLE_UNITS and len({_place(hit.edit) for hit in hits}) > 1:
        return Selection(remark=_doubt(first, "so does a change in another place"))
    optima = [trial.result.solver_objective for trial in trials]
    moved = [value for value in optima if value is not None and not labels.matches(value, Label(answer))]
    decoys = labels.decoys_hit(moved, label)
    found = (
        f"the {len(trials)} edits tried hit {decoys} of the {labels.DECOYS} round numbers next to the label"
    )
    if not label.value:
        return Selection(remark=_doubt(first, "many changes give an optimum of 0, or none"))
    if decoys > (0 if first.edit.partial else MOST_DECOYS):
        return Selection(remark=_doubt(first, found))
    return Selection(_named(first, hits), f"Against chance: {found}.")


def _place(edit: Edit) -> object:
    return edit.positions or edit.lines


def _named(hit: Trial, hits: Sequence[Trial]) -> Trial:
    """An optimum that breaks a row obeys its reverse, so the solver cannot tell those two faults apart."""
    here = {other.edit.cause: other for other in reversed(hits) if _place(other.edit) == _place(hit.edit)}
    if not {SURPLUS, REVERSED} <= here.keys():
        return hit
    dropped = here[SURPLUS]
    return replace(
        dropped, edit=replace(dropped.edit, cause=EITHER, words=f"{dropped.edit.words}, or reverse it")
    )


def _doubt(hit: Trial, reason: str) -> str:
    return f'One edit reaches the label ("{hit.edit.words}"), but that may be chance: {reason}.'
