"""How often each cell is right, and how it fails."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator

from reloop.report.series import Edition, Series, is_correct, is_loosely_correct, is_solved, is_wrong
from reloop.report.table import ABSENT, Column, Record, Table, Value, count, number, text
from reloop.store.row import Row

N = Column("n", "N")
EXEC = Column("exec", "Exec%")
ERRORS = Column("errors", "Errors")
UNFINISHED = Column("unfinished", "Unfinished")
CORRECT = Column("correct", "Correct")
SILENT_FAILURES = Column("silent_failures", "Silent failures")


def tiers(edition: Edition) -> dict[Column, Callable[[Row], bool]]:
    """The accuracy columns: one, or two where the benchmark has a second tolerance."""
    loose = [row.loose_tolerance for row in edition.rows if row.loose_outcome and row.loose_tolerance]
    if not loose:
        return {Column("acc", "Acc%"): is_correct}
    # The commonest tolerance names a tier, as a family may have its own.
    first = Counter(row.tolerance for row in edition.rows).most_common(1)[0][0]
    second = Counter(loose).most_common(1)[0][0]
    return {
        Column("acc", f"Acc% {_short(first)}"): is_correct,
        Column("acc_loose", f"Acc% {_short(second)}"): is_loosely_correct,
    }


def _short(tolerance: float) -> str:
    mantissa, exponent = f"{tolerance:e}".split("e")
    return f"{float(mantissa):g}e{int(exponent)}"


def rates(series: Series, hits: dict[Column, Callable[[Row], bool]]) -> dict[Column, Value]:
    accuracies = {column: series.share(hit, series.scored_slots) for column, hit in hits.items()}
    return {N: number(len(series.slots)), EXEC: series.share(is_solved, series.slots), **accuracies}


def gaps(series: Series) -> dict[Column, Value]:
    return {ERRORS: number(series.errors), UNFINISHED: number(series.unfinished)}


def unscored_note(edition: Edition) -> str:
    most = max(len(series.slots) - len(series.scored_slots) for series in edition.series)
    return f"Acc% leaves out the items with no reference answer (up to {most} a line)." if most else ""


def accuracy(edition: Edition, beside: Callable[[Series], dict[str, Record]]) -> Table:
    """`beside` gives the columns to put after ours, by the key of ours."""
    hits = tiers(edition)
    records = []
    for series in edition.series:
        record = series.names
        others = beside(series)
        for column, value in rates(series, hits).items():
            record |= {column: value, **others.get(column.key, {})}
        silent = series.share(is_wrong, series.scored_slots)
        records.append({**record, Column("silent", "Silent%"): silent, **gaps(series)})
    return edition.table("accuracy", "Accuracy", records, interval_note(edition), unscored_note(edition))


def interval_note(edition: Edition) -> str:
    if any(series.cell.archetypes for series in edition.series):
        return "95% intervals, clustered by archetype."
    if any(series.cell.repeats > 1 for series in edition.series):
        return "95% intervals, clustered by problem. N counts every repeat."
    return "95% intervals."


def families(edition: Edition) -> Iterator[Table]:
    names = sorted({family for series in edition.series for family in series.cell.families.values()})
    if not names:
        return
    for column, hit in tiers(edition).items():
        records = []
        for series in edition.series:
            slots = defaultdict(list)
            for slot in series.scored_slots:
                slots[series.cell.families.get(slot[0])].append(slot)
            shares = {Column(f"{column.key}:{name}", name): series.share(hit, slots[name]) for name in names}
            records.append({**series.names, **shares})
        yield edition.table("families", f"{column.heading} by family", records, interval_note(edition))


def statuses(edition: Edition) -> Table:
    failures = Counter(row.status for row in edition.rows if row.outcome == "failed")
    records = []
    for series in edition.series:
        outcomes = Counter(row.outcome for row in series.rows)
        failed = Counter(row.status for row in series.rows if row.outcome == "failed")
        records.append(
            {
                **series.names,
                CORRECT: number(outcomes["correct"]),
                SILENT_FAILURES: number(outcomes["wrong"]),
                **{
                    Column(f"failed:{status}", status.replace("_", " ")): number(failed[status])
                    for status, _ in failures.most_common()
                },
                Column("unscored", "Unscored", optional=True): number(outcomes["unscored"] or None),
                **gaps(series),
            }
        )
    return edition.table("statuses", "Items by outcome and failure status", records)


def errors(edition: Edition) -> Table:
    records = []
    for series in edition.series:
        kinds = defaultdict(list)
        for row in series.rows:
            if row.outcome == "error":
                kinds[row.status, row.error_permanent].append(row)
        records += [
            {
                **series.names,
                Column("status", "Status", "key"): text(status),
                ERRORS: number(len(rows)),
                Column("permanent", "Permanent"): Value("yes" if permanent else "no", permanent),
                Column("problem_id", "First id", "text"): text(rows[0].problem_id),
                Column("message", "Its message", "text"): text(rows[0].error),
            }
            for (status, permanent), rows in kinds.items()
        ]
    note = "These are not the model's fault. The same sweep command tries again those that are not permanent."
    return edition.table("errors", "Infrastructure errors", records, note)


def prompt_reading(edition: Edition) -> Table:
    known = any(row.matches_prompt is not None for row in edition.rows)
    records = [
        {
            **series.names,
            SILENT_FAILURES: count(map(is_wrong, series.rows)),
            Column("match_prompt", "Match the prompt"): count(
                is_wrong(row) and row.matches_prompt for row in series.rows
            ),
        }
        for series in edition.series
        if known
    ]
    note = (
        "Some labels contradict their prompts. These answers match the prompt's own reading, "
        "and are still scored wrong."
    )
    return edition.table("prompts", "Wrong, but true to the prompt", records, note)


def stability(edition: Edition) -> Table:
    records = [_stability(series) for series in edition.series if series.cell.repeats > 1]
    note = "Over the scored problems that finished in every repeat."
    return edition.table("repeats", "Stability over repeats", records, note)


def _stability(series: Series) -> Record:
    by_problem = defaultdict(list)
    for row in series.finished:
        if row.outcome != "unscored":
            by_problem[row.problem_id].append(is_correct(row))
    whole = [hits for hits in by_problem.values() if len(hits) == series.cell.repeats]
    per_repeat = [sum(hits) for hits in zip(*whole, strict=True)]
    return {
        **series.names,
        Column("repeats", "Repeats"): number(series.cell.repeats),
        Column("problems", "Problems"): number(len(whole)),
        Column("always", "Always correct"): count(map(all, whole)),
        Column("sometimes", "Sometimes"): count(any(hits) and not all(hits) for hits in whole),
        Column("never", "Never"): count(not any(hits) for hits in whole),
        Column("worst", "Worst repeat"): number(min(per_repeat)) if whole else ABSENT,
        Column("best", "Best repeat"): number(max(per_repeat)) if whole else ABSENT,
    }
