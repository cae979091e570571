"""The table that ends a sweep."""

from collections.abc import Iterable
from dataclasses import replace

from reloop.report.formats.terminal import print_tables
from reloop.report.series import Edition, editions_of, is_correct, is_wrong, series_of, tokens
from reloop.report.table import Column, Table, count, number
from reloop.report.tables import accuracy
from reloop.store.cell import Cell
from reloop.store.row import Row


def print_summary(cells: Iterable[Cell], rows: Iterable[Row]) -> None:
    """Print one table for each benchmark to standard output."""
    editions = editions_of(series_of(cells, rows))
    tables = [
        table for edition in editions for table in (_summary(edition), accuracy.prompt_reading(edition))
    ]
    print_tables(table for table in tables if table.records)


def _summary(edition: Edition) -> Table:
    tiers = accuracy.tiers(edition)
    records = [
        {
            **series.names,
            **{
                column: replace(value, interval="") for column, value in accuracy.rates(series, tiers).items()
            },
            # A second tier takes this column's room.
            **({accuracy.CORRECT: count(map(is_correct, series.rows))} if len(tiers) == 1 else {}),
            accuracy.SILENT_FAILURES: count(map(is_wrong, series.rows)),
            **accuracy.gaps(series),
            Column("tokens", "Tokens"): number(sum(map(tokens, series.rows))),
        }
        for series in edition.series
    ]
    return edition.table("summary", "Results", records, accuracy.unscored_note(edition))
