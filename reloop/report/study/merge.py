"""The same cell in several folders: joined where it is one experiment, named apart where it is not."""

from collections import defaultdict
from dataclasses import replace
from functools import reduce
from typing import NamedTuple

from reloop.report.study.series import Series


class StoredSeries(NamedTuple):
    folder: str
    series: Series


def merge(sources: list[StoredSeries]) -> tuple[list[Series], list[str]]:
    """The series to report, and what the reader should know about them."""
    groups: dict[tuple[str, ...], list[StoredSeries]] = defaultdict(list)
    for source in sources:
        series = _with_distinct_model(source.series, sources)
        groups[*series.cell.name, series.cell.benchmark_sha256].append(StoredSeries(source.folder, series))
    merged, notes = [], []
    for (model, benchmark, ablation, _), group in groups.items():
        name = f"{model}, {benchmark}, {ablation}"
        experiments = _experiments(group)
        for parts in experiments:
            series = reduce(_join, (part.series for part in parts))
            folders = ", ".join(part.folder for part in parts)
            if len(parts) > 1:
                notes.append(f"{name} is joined from {folders}; each item counts once.")
            if len(experiments) > 1:
                series = replace(series, cell=replace(series.cell, ablation=f"{ablation} ({folders})"))
            merged.append(series)
        if len(experiments) > 1:
            notes.append(
                f"{name} has other settings or answers in different folders, "
                "so each is shown under its folder's name."
            )
    return merged, notes


def _with_distinct_model(series: Series, sources: list[StoredSeries]) -> Series:
    """One name must mean one model on a benchmark, or its ablations could not be paired."""
    cell = series.cell
    same: list[str] = []
    different: list[str] = []
    for folder, other in sources:
        if (other.cell.model, other.cell.benchmark_sha256) == (cell.model, cell.benchmark_sha256):
            is_same = other.cell.settings.get("model") == cell.settings.get("model")
            (same if is_same else different).append(folder)
    if not different:
        return series
    return replace(series, cell=replace(cell, model=f"{cell.model} ({same[0]})"))


def _experiments(group: list[StoredSeries]) -> list[list[StoredSeries]]:
    experiments: list[list[StoredSeries]] = []
    for source in group:
        for parts in experiments:
            if all(_agree(source.series, part.series) for part in parts):
                parts.append(source)
                break
        else:
            experiments.append([source])
    return experiments


def _agree(one: Series, other: Series) -> bool:
    """Two that answered one item differently stay apart: any choice between them would bias the rate."""
    if (one.cell.settings, one.cell.repeats) != (other.cell.settings, other.cell.repeats):
        return False
    shared = set(one.cell.problem_ids) & set(other.cell.problem_ids)
    if any(one.cell.repeats_of(problem) != other.cell.repeats_of(problem) for problem in shared):
        return False
    pairs = one.paired_with(other)
    return all((a.status, a.objective, a.label) == (b.status, b.objective, b.label) for a, b in pairs)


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
        samples=one.cell.samples | other.cell.samples,
        unlabelled=one.cell.unlabelled + other.cell.unlabelled,
    )
    return Series(cell, by_slot, folders)
