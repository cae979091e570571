"""Why the wrong answers are wrong, by model."""

from collections import Counter
from collections.abc import Iterator

from reloop.report.study.load import Study
from reloop.report.study.series import Edition, Series, is_wrong
from reloop.report.table import Column, Record, Table, count, number, text
from reloop.store.explained import ERROR, UNEXPLAINED, Explanation

_NOT_EXAMINED = "not_examined"
_LAST = (UNEXPLAINED, ERROR, _NOT_EXAMINED)


def causes(study: Study) -> Iterator[Table]:
    for edition in study.editions:
        if study.explanations.profiles(edition):
            yield _table(study, edition)


def _table(study: Study, edition: Edition) -> Table:
    records: list[Record] = []
    for series in edition.series:
        records += _records(
            series, [study.explanations.of(series, row) for row in series.rows if is_wrong(row)]
        )
    return edition.table(
        "Causes of wrong answers",
        records,
        "After the change that a cause names, the program reaches its label. `reloop show` gives the edit.",
        "Too tight: the program's optimum is worse than the label. Too loose: it is better.",
    )


def _records(series: Series, items: list[Explanation | None]) -> Iterator[Record]:
    counts = Counter(item.cause if item else _NOT_EXAMINED for item in items)
    for cause in sorted(counts, key=lambda name: (name in _LAST, -counts[name], name)):
        these = [item for item in items if item and item.cause == cause]
        source = "model-labelled" if any(item.model_labelled for item in these) else "solver"
        yield {
            **series.names,
            Column("cause", "Cause", "key"): text(cause),
            Column("found_by", "Found by", "text"): text(None if cause in _LAST else source),
            Column("rows", "Rows"): number(counts[cause]),
            Column("percent_of_wrong", "% of wrong"): number(100 * counts[cause] / len(items), "{:.1f}"),
            Column("too_tight", "Too tight"): count(item.direction == "too_tight" for item in these),
            Column("too_loose", "Too loose"): count(item.direction == "too_loose" for item in these),
        }
