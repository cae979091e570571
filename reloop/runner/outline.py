"""Sums a built model up by the statements that made it."""

import os
import re
from collections import defaultdict
from typing import Any

from .origins import Origins, Site
from .snapshot import Snapshot, digest, other_constraints

_INFINITE = 1e20


def outline(snapshot: Snapshot, model: Any, origins: Origins, has_callback: bool) -> dict[str, Any]:
    variables, linear = model.getVars(), model.getConstrs()
    others = other_constraints(model)
    families = _group(origins.sites(variables), model.getAttr("VarName", variables))
    row_names = model.getAttr("ConstrName", linear) + [_other_name(row) for row in others]
    groups = _group(origins.sites(linear + others), row_names)
    family_of = {j: number for number, (_, _, members) in enumerate(families) for j in members}
    rows = [snapshot.row(index) for index in range(len(linear))]
    rows += [dict.fromkeys(columns, 1.0) for columns, _ in snapshot.other_rows]
    senses = snapshot.senses + ["="] * len(others)
    held = _held(rows, senses)
    return {
        "digest": digest(tuple(snapshot)),
        "maximise": snapshot.sense < 0,
        "objective_line": origins.objective[0] if origins.objective else None,
        "has_callback": has_callback,
        "families": [_heading(*family) | _family(snapshot, family[2], held) for family in families],
        "groups": [_heading(*group) | _rows(snapshot, group[2], rows, senses, family_of) for group in groups],
    }


def _other_name(row: Any) -> str:
    return str(getattr(row, "QCName", None) or getattr(row, "GenConstrName", None) or "")


def _group(sites: list[Site], names: list[str]) -> list[tuple[str, Site, list[int]]]:
    """One group for each statement; by name where the statement is in another file."""
    members: dict[Any, list[int]] = defaultdict(list)
    for index, (site, name) in enumerate(zip(sites, names, strict=True)):
        members[site, name.partition("[")[0] if "[" in name else None].append(index)
    return [(_common_name([names[i] for i in found]), site, found) for (site, _), found in members.items()]


def _common_name(names: list[str]) -> str:
    if all(re.fullmatch(r"([RC]\d+)?", name) for name in names):  # what Gurobi calls the unnamed
        return ""
    if len(names) == 1:
        return names[0]
    return os.path.commonprefix(names).partition("[")[0].rstrip("_ ") or f"{names[0]}, ..."  # noqa: RUF071


def _heading(name: str, site: Site, members: list[int]) -> dict[str, Any]:
    return {"name": name, "line": site[0] if site else None, "members": members}


def _held(rows: list[dict[int, float]], senses: list[str]) -> set[tuple[int, int]]:
    """Each variable and direction (+1, -1) in which some row limits it."""
    held = set()
    for row, sense in zip(rows, senses, strict=True):
        for j, factor in row.items():
            if sense != ">":
                held.add((j, 1 if factor > 0 else -1))
            if sense != "<":
                held.add((j, -1 if factor > 0 else 1))
    return held


def _family(snapshot: Snapshot, members: list[int], held: set[tuple[int, int]]) -> dict[str, Any]:
    nonlinear = set(snapshot.other_objective[0])
    costed = [j for j in members if snapshot.costs[j] or j in nonlinear]
    return {
        "continuous": sum(snapshot.types[j] == "C" for j in members),
        "binary": sum(snapshot.types[j] == "B" for j in members),
        "costed": len(costed),
        "held_above": sum((j, 1) in held for j in members),
        "held_below": sum((j, -1) in held for j in members),
        "wants_up": sum(snapshot.costs[j] * snapshot.sense < 0 for j in members),
        "wants_down": sum(snapshot.costs[j] * snapshot.sense > 0 for j in members),
        "bounded_above": sum(snapshot.upper[j] < _INFINITE for j in members),
        "bounded_below": sum(snapshot.lower[j] > 0 for j in members),
    }


def _rows(
    snapshot: Snapshot,
    members: list[int],
    rows: list[dict[int, float]],
    senses: list[str],
    family_of: dict[int, int],
) -> dict[str, Any]:
    sides = snapshot.rhs + [0.0] * len(snapshot.other_rows)
    contents = sorted((senses[i], sides[i] + 0.0, sorted(rows[i].values())) for i in members)
    return {
        "senses": "".join(sorted({senses[i] for i in members})),
        "families": sorted({family_of[j] for i in members for j in rows[i]}),
        "digest": digest(contents),
    }
