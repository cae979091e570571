"""The labels that independent programs agree against, and accuracy with and without them."""

from collections.abc import Iterator

from reloop.report.study.load import Study
from reloop.report.study.series import Series, is_correct
from reloop.report.table import Column, Record, Table, number, text
from reloop.store.explained import Suspect


def suspects(study: Study) -> Iterator[Table]:
    for edition in study.editions:
        found = study.explanations.suspects(edition)
        if found:
            note = "The best supported come first. Agreement is no proof: models also share mistakes."
            yield edition.table("Suspect labels", map(_suspect, found), note)
            ids = {suspect.problem_id for suspect in found}
            yield edition.table(
                "Accuracy with and without suspect labels",
                (_accuracy(series, ids) for series in edition.series),
                "No label has been changed. Leaving these out favours the models whose answers chose them.",
            )


def _suspect(suspect: Suspect) -> Record:
    return {
        Column("problem_id", "Id", "key"): text(suspect.problem_id),
        Column("rank", "Rank"): number(suspect.rank),
        Column("label", "Label"): number(suspect.label, "{:.10g}"),
        Column("agreed_value", "Agreed value"): number(suspect.agreed_value, "{:.10g}"),
        Column("programs", "Programs"): number(suspect.programs),
        Column("models_at_label", "Models at the label"): number(suspect.models_at_label),
        Column("models", "Agreeing", "text"): text(", ".join(suspect.models)),
    }


def _accuracy(series: Series, ids: set[str]) -> Record:
    others = [slot for slot in series.scored_slots if slot[0] not in ids]
    return {
        **series.names,
        Column("acc", "Acc%"): series.accuracy,
        Column("left_out", "Left out"): number(len(series.scored_slots) - len(others)),
        Column("acc_without_suspects", "Acc% without them"): series.share(is_correct, others),
    }
