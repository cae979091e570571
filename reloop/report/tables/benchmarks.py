"""Accuracy across benchmarks."""

from collections import defaultdict

from reloop.report.study.load import Study
from reloop.report.study.series import ABLATION, MODEL
from reloop.report.table import ABSENT, Column, Table, Value, text


def accuracy(study: Study) -> Table:
    editions = study.editions
    notes = ["Each column is one edition, named by the start of its file's sha256."]
    if {"retail", "retailopt190"} <= {edition.name for edition in editions}:
        editions = [edition for edition in editions if edition.name != "retail"]
        notes.append("retail is left out: its prompts and labels are not retailopt190's.")
    headings = [f"{edition.name} {edition.sha256[:8]}" for edition in editions]
    columns = [Column(f"acc:{heading}", heading) for heading in headings]
    rates: dict[tuple[str, str], dict[Column, Value]] = defaultdict(lambda: dict.fromkeys(columns, ABSENT))
    for column, edition in zip(columns, editions, strict=True):
        for series in edition.series:
            # A sweep can be limited on one benchmark only, so the marks go on the rate.
            marks = series.limited_mark + series.replay_mark
            rates[series.cell.model, series.cell.ablation][column] = series.accuracy.marked(marks)
    records = [{MODEL: text(model), ABLATION: text(name), **found} for (model, name), found in rates.items()]
    return Table("Acc% by benchmark", tuple(records) if len(editions) > 1 else (), tuple(notes))
