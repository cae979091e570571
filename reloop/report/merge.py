"""The same cell in several folders: joined where it is one experiment, named apart where it is not."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from functools import reduce

from reloop.report.series import Series

Found = tuple[str, Series]
"""A folder, and one of its series."""


def merge(found: Iterable[Found]) -> tuple[list[Series], list[str]]:
    """The series to report, and what the reader should know about them."""
    groups: dict[tuple[str, ...], list[Found]] = defaultdict(list)
    for folder, series in _name_models(list(found)):
        cell = series.cell
        groups[cell.model, cell.benchmark, cell.benchmark_sha256, cell.ablation].append((folder, series))
    merged, notes = [], []
    for (model, benchmark, _, ablation), group in groups.items():
        runs = _runs(group)
        for run in runs:
            series = reduce(_join, (series for _, series in run))
            folders = ", ".join(folder for folder, _ in run)
            if len(run) > 1:
                notes.append(
                    f"{model}, {benchmark}, {ablation} is joined from {folders}; each item counts once."
                )
            merged.append(_rename(series, ablation=f"{ablation} ({folders})") if len(runs) > 1 else series)
        if len(runs) > 1:
            notes.append(
                f"{model}, {benchmark}, {ablation} has other settings or answers in different folders, "
                "so each is shown under its folder's name."
            )
    return merged, notes


def _name_models(found: list[Found]) -> list[Found]:
    """One name must mean one model on a benchmark, or its ablations could not be paired."""
    variants: dict[tuple[str, str], list[Found]] = defaultdict(list)
    firsts = []
    for folder, series in found:
        known = variants[series.cell.model, series.cell.benchmark_sha256]
        same = [place for place, other in known if _model(other) == _model(series)]
        if not same:
            known.append((folder, series))
        firsts.append(same[0] if same else folder)
    return [
        (folder, _rename(series, model=f"{series.cell.model} ({first})"))
        if len({place for place, _ in variants[series.cell.model, series.cell.benchmark_sha256]}) > 1
        else (folder, series)
        for (folder, series), first in zip(found, firsts, strict=True)
    ]


def _model(series: Series) -> object:
    return series.cell.settings.get("model")


def _runs(group: list[Found]) -> list[list[Found]]:
    runs: list[list[Found]] = []
    for folder, series in group:
        run = next((run for run in runs if all(_agree(series, other) for _, other in run)), None)
        if run is None:
            runs.append([(folder, series)])
        else:
            run.append((folder, series))
    return runs


def _agree(one: Series, other: Series) -> bool:
    """Two runs that answered one item differently stay apart: any choice between them would bias the rate."""
    if (one.cell.settings, one.cell.repeats) != (other.cell.settings, other.cell.repeats):
        return False
    return all(
        (row.status, row.objective, row.label) == (twin.status, twin.objective, twin.label)
        for row in one.finished
        if (twin := other.by_slot.get((row.problem_id, row.repeat))) and twin.outcome != "error"
    )


def _join(one: Series, other: Series) -> Series:
    by_slot, folders = dict(one.by_slot), dict(one.folders)
    for slot, row in other.by_slot.items():
        if slot not in by_slot or by_slot[slot].outcome == "error":
            by_slot[slot], folders[slot] = row, other.folders[slot]
    cell = replace(
        one.cell,
        problem_ids=tuple(dict.fromkeys(one.cell.problem_ids + other.cell.problem_ids)),
        families=one.cell.families | other.cell.families,
        archetypes=one.cell.archetypes | other.cell.archetypes,
    )
    return Series(cell, by_slot, folders)


def _rename(series: Series, model: str = "", ablation: str = "") -> Series:
    cell = replace(series.cell, model=model or series.cell.model, ablation=ablation or series.cell.ablation)
    return replace(series, cell=cell)
