"""Accuracy by the kind of a problem's formulation, and by its class."""

from collections import defaultdict
from collections.abc import Iterator

from reloop.report.study.load import Study
from reloop.report.study.series import Edition, Slot, is_correct
from reloop.report.table import Column, Record, Table, number, text


def classes(study: Study) -> Iterator[Table]:
    for edition in study.editions:
        profiles = study.explanations.profiles(edition).values()
        kinds: dict[str, str] = {p.problem_id: p.shape.kind for p in profiles if p.shape}
        if kinds:
            note = (
                "A problem's kind is a correct program's, or else a wrong one's. With neither, it is unknown."
            )
            yield edition.table("Accuracy by kind", _records(edition, "kind", kinds), note)
        named = {p.problem_id: p.problem_class for p in profiles if p.problem_class}
        if named:
            models = ", ".join(sorted({p.classed_by for p in profiles if p.classed_by}))
            note = f"The classes are model-labelled, by {models}."
            yield edition.table("Accuracy by class", _records(edition, "class", named), note)


def _records(edition: Edition, key: str, names: dict[str, str]) -> Iterator[Record]:
    for series in edition.series:
        groups: dict[str, list[Slot]] = defaultdict(list)
        for slot in series.scored_slots:
            groups[names.get(slot[0], "unknown")].append(slot)
        for name in sorted(groups, key=lambda name: (name == "unknown", name)):
            yield {
                **series.names,
                Column(key, key.capitalize(), "key"): text(name),
                Column("items", "Items"): number(len(groups[name])),
                Column("acc", "Acc%"): series.share(is_correct, groups[name]),
            }
