"""What each cell costs, as if it had run alone."""

from collections.abc import Callable, Iterable
from typing import get_args

from reloop.method.chat import Stage
from reloop.report.series import Edition, Series, tokens
from reloop.report.table import ABSENT, Column, Table, Value, number
from reloop.report.tables.pairs import finished_pairs, token_ratio
from reloop.store.row import StageUsage

_INPUT = Column("input_tokens", "Input", optional=True)
_OUTPUT = Column("output_tokens", "Output", optional=True)
_DOLLARS = "${:,.4f}"
_ORDER = (*get_args(Stage), "l1", "l2")
_NOTE = "Means over finished items. A reply that ablations share is charged to each, so real spend is lower."


def totals(edition: Edition) -> Table:
    # Reversed, so that the first wins where several folders hold a direct run.
    direct = {series.cell.model: series for series in reversed(edition.series) if _is_direct(series)}
    records = []
    for series in edition.series:
        rows, base = series.finished, direct.get(series.cell.model)
        # A replay's tokens are unknown, not 0.
        metered = [] if series.cell.replay and not any(map(tokens, rows)) else rows
        costs = [row.cost for row in metered]
        records.append(
            {
                **series.names,
                Column("acc", "Acc%"): series.accuracy,
                Column("tokens", "Tokens"): _mean(series, map(tokens, metered)),
                Column("times_direct", "x direct", optional=True): (
                    token_ratio(finished_pairs(base, series)) if base else ABSENT
                ),
                _INPUT: _mean(series, (row.input_tokens for row in metered)),
                _OUTPUT: _mean(series, (row.output_tokens for row in metered)),
                Column("solver_calls", "Solver calls"): _mean(
                    series, (row.solver_calls for row in rows), "{:,.1f}"
                ),
                Column("dollars", "Cost", optional=True): _mean(series, costs, _DOLLARS),
                Column("total_dollars", "Total cost", optional=True): number(_sum(costs), "${:,.2f}"),
            }
        )
    replayed = "Replayed replies count no tokens." * any(series.cell.replay for series in edition.series)
    return edition.table("cost", "Tokens and cost per item", records, _NOTE, replayed)


def _is_direct(series: Series) -> bool:
    """By a row's name for it, which no folder's name is added to."""
    return any(row.ablation == "direct" for row in series.rows[:1])


def stages(edition: Edition) -> list[Table]:
    return [
        _by_stage(
            edition, "tokens", "Tokens", lambda used: used.input_tokens + used.output_tokens, "{:,.0f}"
        ),
        _by_stage(edition, "dollars", "Cost", lambda used: used.cost, _DOLLARS),
    ]


def _by_stage(
    edition: Edition, key: str, title: str, amount: Callable[[StageUsage], float | None], layout: str
) -> Table:
    spent = {used.stage for row in edition.rows for used in row.usage if amount(used)}
    names = [stage for stage in _ORDER if stage in spent] + sorted(spent - set(_ORDER))
    records = [
        {
            **series.names,
            **{
                Column(f"{key}:{stage}", stage): _mean(
                    series,
                    (amount(used) for row in series.finished for used in row.usage if used.stage == stage),
                    layout,
                )
                for stage in names
            },
        }
        for series in edition.series
        if names and any(map(tokens, series.finished))
    ]
    return edition.table("stages", f"{title} per item, by stage", records)


def _sum(amounts: Iterable[float | None]) -> float | None:
    """None if there is nothing to add or a part is unknown: a model with no prices is not free."""
    parts = list(amounts)
    return sum(part or 0 for part in parts) if parts and None not in parts else None


def _mean(series: Series, amounts: Iterable[float | None], layout: str = "{:,.0f}") -> Value:
    total = _sum(amounts)
    return ABSENT if total is None else number(total / len(series.finished), layout)
