"""Which tables a report has, and in what order."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from reloop.errors import InputError
from reloop.inputs import nearest
from reloop.report.published import published
from reloop.report.rule import Rule
from reloop.report.series import ABLATION, MODEL, Edition, Series
from reloop.report.study import Study
from reloop.report.table import ABSENT, Column, Record, Table, Value, number, text
from reloop.report.tables import accuracy, cost, pairs, verification

NAMES = (
    *("accuracy", "prompts", "families", "statuses", "errors", "ablations", "models", "repeats"),
    *("regeneration", "warnings", "repairs", "cost", "stages", "benchmarks", "items"),
)
_PAPER = (
    "Paper: the figure to its left as published by Lian et al. (arXiv 2602.15983), "
    "on the whole benchmark and with their own prompts."
)


def build(study: Study, names: Sequence[str] = ()) -> list[Table]:
    """The named tables, or all but `items`. One with nothing to say is left out."""
    names = [name.strip().lower() for listed in names for name in listed.split(",")]
    for name in names:
        if name not in NAMES:
            raise InputError(f"unknown table {name!r}. {nearest(name, NAMES)}")
    tables = [table for edition in study.editions for table in _of_edition(edition, study.rule)]
    tables.append(_benchmarks(study.editions))
    if "items" in names:
        tables += map(_items, study.editions)
    # Each table says it, as each may be pasted somewhere alone.
    rescored = "" if study.rule.is_own else f", rescored by rule {study.rule}"
    return [
        replace(table, title=table.title + rescored)
        for table in tables
        if table.records and (not names or table.name in names)
    ]


def _of_edition(edition: Edition, rule: Rule) -> Iterator[Table]:
    yield _accuracy(edition, rule)
    yield accuracy.prompt_reading(edition)
    yield from accuracy.families(edition)
    yield accuracy.statuses(edition)
    yield accuracy.errors(edition)
    yield pairs.ablations(edition)
    yield pairs.models(edition)
    yield accuracy.stability(edition)
    yield verification.regeneration(edition, rule)
    yield verification.warnings(edition, rule)
    yield verification.repairs(edition, rule)
    yield cost.totals(edition)
    yield from cost.stages(edition)


def _accuracy(edition: Edition, rule: Rule) -> Table:
    def beside(series: Series) -> dict[str, Record]:
        figures = published(series) if rule.is_own else {}
        return {
            key: {Column(f"paper_{key}", "Paper", optional=True): figures.get(key, ABSENT)}
            for key in ("exec", "acc", "acc_loose")
        }

    table = accuracy.accuracy(edition, beside)
    quoted = rule.is_own and any(map(published, edition.series))
    return replace(table, notes=(*table.notes, _PAPER)) if quoted else table


def _benchmarks(editions: Sequence[Edition]) -> Table:
    """Accuracy across benchmarks."""
    names = {edition.name for edition in editions}
    apart = {"retail", "retailopt190"} <= names
    shown = [edition for edition in editions if not (apart and edition.name == "retail")]
    columns = [Column(f"acc:{name}", name) for name in (f"{e.name} {e.sha256[:8]}" for e in shown)]
    rates: dict[tuple[str, str], dict[Column, Value]] = defaultdict(lambda: dict.fromkeys(columns, ABSENT))
    for column, edition in zip(columns, shown, strict=True):
        for series in edition.series:
            # A run can be limited on one benchmark only, so the marks go on the rate.
            marks = series.limited_mark + series.replay_mark
            rates[series.cell.model, series.cell.ablation][column] = series.accuracy.marked(marks)
    records = [{MODEL: text(model), ABLATION: text(name), **found} for (model, name), found in rates.items()]
    notes = ["Each column is one edition, named by the start of its file's sha256."]
    if apart:
        notes.append("retail is left out: its prompts and labels are not retailopt190's.")
    return Table("benchmarks", "Acc% by benchmark", tuple(records) if len(shown) > 1 else (), tuple(notes))


def _items(edition: Edition) -> Table:
    records = [
        {
            **series.names,
            Column("problem_id", "Id", "key"): text(problem),
            Column("repeat", "Repeat"): number(repeat),
            Column("outcome", "Outcome", "text"): text(row.outcome if row else "unfinished"),
            Column("status", "Status", "text"): text(row.status if row else None),
            Column("objective", "Objective"): number(row.objective if row else None, "{:.10g}"),
            Column("reference", "Reference"): number(row.reference if row else None, "{:.10g}"),
        }
        for series in edition.series
        for problem, repeat in series.slots
        for row in [series.by_slot.get((problem, repeat))]
    ]
    return edition.table("items", "Items", records)
