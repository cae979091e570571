"""What each benchmark holds."""

from collections import defaultdict
from collections.abc import Iterator
from statistics import median

from reloop.report.study.load import Study
from reloop.report.table import Column, Record, Table, count, number, text
from reloop.store.explained import Profile


def composition(study: Study) -> Iterator[Table]:
    for edition in study.editions:
        profiles = study.explanations.profiles(edition)
        groups: dict[str, list[Profile]] = defaultdict(list)
        for profile in profiles.values():
            groups[profile.shape.kind if profile.shape else "unknown"].append(profile)
        yield edition.table(
            "Composition",
            (_kind(kind, groups[kind]) for kind in sorted(groups)),
            "A problem's shape is that of a correct program, or else of a wrong one. Sizes are medians.",
        )
        yield edition.table("Repeated problems", _repeats(profiles))


def _kind(kind: str, profiles: list[Profile]) -> Record:
    shapes = [profile.shape for profile in profiles if profile.shape]
    record = {
        Column("kind", "Kind", "key"): text(kind),
        Column("problems", "Problems"): number(len(profiles)),
        Column("from_correct", "By a correct program"): count(profile.from_correct for profile in profiles),
    }
    if shapes:
        record[Column("minimise", "Min")] = count(shape.sense == "minimise" for shape in shapes)
        record[Column("maximise", "Max")] = count(shape.sense == "maximise" for shape in shapes)
        for key in ("variables", "constraints"):
            sizes = [getattr(shape, key) for shape in shapes]
            record[Column(key, key.capitalize())] = number(median(sizes), "{:,g}")
            record[Column(f"most_{key}", f"Most {key}")] = number(max(sizes))
    return record


def _repeats(profiles: dict[str, Profile]) -> Iterator[Record]:
    for profile in profiles.values():
        if profile.repeats:
            first = profiles.get(profile.repeats)
            yield {
                Column("problem_id", "Id", "key"): text(profile.problem_id),
                Column("repeats", "Repeats", "text"): text(profile.repeats),
                Column("same", "With the same", "text"): text(profile.repeats_by),
                Column("label", "Label"): number(profile.label, "{:.10g}"),
                Column("first_label", "The first's label"): number(first.label if first else None, "{:.10g}"),
            }
