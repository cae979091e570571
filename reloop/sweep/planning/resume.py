"""What a folder's rows mean for a new run: reuse, rescore, run again, or refuse."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from reloop.errors import InputError
from reloop.store.cell import Cell
from reloop.store.location import Location
from reloop.store.row import Row, RowKey
from reloop.store.writer import Writer, stored
from reloop.sweep.planning.fingerprint import Fingerprint, differences
from reloop.sweep.planning.grid import Grid, Work, covering
from reloop.sweep.running.rows import Scorer

_NAMED_AT_MOST = 8


def work_left(grid: Grid) -> list[Work]:
    """What the grid's folder still lacks, found without writing to it."""
    cells, rows = stored(Location(grid.config.out))
    _refuse_conflicts(grid, cells, rows)
    return remaining(grid, {row.key: row for row in rows})


def _refuse_conflicts(grid: Grid, cells: Iterable[Cell], rows: Iterable[Row]) -> None:
    """A name keeps its meaning in a folder. An `error` row holds no answer, so it binds nothing."""
    answered = defaultdict(list)
    for row in rows:
        if row.outcome != "error":
            answered[row.key[:3]].append(row)
    found = dict.fromkeys(
        conflict
        for cell in cells
        if cell.name in answered
        for conflict in _conflicts(grid, cell, answered[cell.name])
    )
    if found:
        listed = "".join(f"\n  {conflict}" for conflict in list(found)[:_NAMED_AT_MOST])
        raise InputError(
            f"{grid.out} holds results that this run conflicts with:{listed}\n"
            "Nothing was changed. Pass another folder as out=FOLDER; cached replies will be reused."
        )


def remaining(grid: Grid, rows: Mapping[RowKey, Row]) -> list[Work]:
    """What has to run. Earlier errors come last, so that they cannot stop a sweep short of the rest."""
    again = [work for work in grid.work if work.key in rows and _runs_again(rows[work.key], work)]
    return [work for work in grid.work if work.key not in rows] + again


def adopt(grid: Grid, writer: Writer, scorer: Scorer) -> int:
    """Make the folder this grid's, and return how many of its rows had to be scored again."""
    _refuse_conflicts(grid, writer.cells.values(), writer.rows.values())
    if stale_errors := [key for key, row in writer.rows.items() if _changed_parts(grid, row)]:
        for key in stale_errors:
            writer.discard(key)
        writer.publish()
    rescored = 0
    for row in list(writer.rows.values()):
        item = grid.items.get((row.benchmark, row.problem_id))
        if item and (row.label, row.family, row.archetype) != (item.label, item.family, item.archetype):
            writer.revise(scorer.scored(row, item))
            rescored += 1
    writer.declare(_merged_cells(grid, writer.cells))
    writer.publish()
    return rescored


def _runs_again(row: Row, work: Work) -> bool:
    return row.outcome == "error" and not (row.error_permanent and row.fingerprint == work.fingerprint)


def _changed_parts(grid: Grid, row: Row) -> set[str]:
    parts = zip(
        Fingerprint._fields, Fingerprint.parse(row.fingerprint), grid.fingerprint(row.key), strict=True
    )
    return {name for name, before, asked in parts if asked and asked != before}


def _conflicts(grid: Grid, cell: Cell, rows: list[Row]) -> Iterator[str]:
    changed = defaultdict(list)
    for row in rows:
        for part in _changed_parts(grid, row):
            changed[part].append(row.problem_id)
    if ids := changed["problem"]:
        yield f"benchmark {cell.benchmark}: the text or data changed, or is gone, for {_problems(ids)}"
    if (ids := changed["model"]) and cell.replay and grid.identities[cell.model]["provider"] == "replay":
        yield f"model {cell.model}: the replay file has other replies for {_problems(ids)}"
    elif ids:
        yield from _named(
            f"model {cell.model}", cell.settings.get("model"), grid.identities[cell.model], "model"
        )
    if changed["settings"]:
        before, asked = ({**one.settings, "model": None} for one in (cell, grid.cells[cell.name]))
        yield from _named(f"ablation {cell.ablation}", before, asked)
    for namesake in grid.cells.values():
        if namesake.ablation == cell.ablation and namesake.name != cell.name:
            # Each model has its own template under one ablation.
            before, asked = ({**one.settings["method"], "template": None} for one in (cell, namesake))
            for difference in differences(before, asked, "method"):
                yield f"ablation {cell.ablation}: {difference}"


def _named(subject: str, before: object, asked: object, path: str = "") -> Iterator[str]:
    for difference in list(differences(before, asked, path)) or ["its rows were made under other settings"]:
        yield f"{subject}: {difference}"


def _problems(ids: list[str]) -> str:
    ids = list(dict.fromkeys(ids))
    more = f" and {len(ids) - _NAMED_AT_MOST} more" if len(ids) > _NAMED_AT_MOST else ""
    return f"problem{'s' * (len(ids) > 1)} {', '.join(ids[:_NAMED_AT_MOST])}{more}"


def _merged_cells(grid: Grid, before: Mapping[tuple[str, str, str], Cell]) -> Iterator[Cell]:
    """A smaller run hides nothing that an earlier one asked for."""
    for name, cell in {**before, **grid.cells}.items():
        if benchmark := grid.benchmarks.get(cell.benchmark):
            earlier = before.get(name, cell)
            both = replace(cell, repeats=max(cell.repeats, earlier.repeats))
            yield covering(both, benchmark, {*cell.problem_ids, *earlier.problem_ids})
