"""The generator: archetypes, and seeded variants of them."""

import hashlib
import math
import tomllib
from collections.abc import Callable, Iterator
from copy import deepcopy
from functools import cache
from importlib.resources import files
from itertools import cycle, islice
from typing import Any

import numpy as np

from reloop.benchmarks.retail.mechanisms import TIME_SERIES, Data

VARIANTS = 5
_NOISE = (0.85, 1.15)


@cache
def _catalogue() -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath("archetypes.toml").read_text(encoding="utf-8"))


def archetypes() -> tuple[str, ...]:
    return tuple(_catalogue()["archetypes"])


def description(archetype: str) -> str:
    return str(_catalogue()["archetypes"][archetype]["description"])


def instance(archetype: str, variant: int = 0, seed: int = 0) -> Data:
    """Variant 0 of seed 0 is the archetype itself. Every other has its demand and storage redrawn."""
    data = {"name": f"{archetype}_v{variant}", **_base()}
    for change in _catalogue()["archetypes"][archetype]["changes"]:
        _apply(change, data)
        _fill_horizon(data)
    if seed or variant:
        _redraw(data, f"{archetype}|{variant}" + (f"|{seed}" if seed else ""))
    data["demand_curve"] = _map_numbers(data["demand_curve"], int)
    return data


def instances(seed: int = 0, variants: int = VARIANTS) -> Iterator[tuple[str, Data]]:
    """Each instance, with the name of its archetype."""
    for archetype in archetypes():
        for variant in range(variants):
            yield archetype, instance(archetype, variant, seed)


def _base() -> Data:
    data: Data = deepcopy(_catalogue()["base"])
    season = _catalogue()["season"]
    curve = [
        season["floor"] + season["peak"] * math.exp(-((i - season["centre"]) ** 2) / season["spread"])
        for i in range(data["periods"])
    ]
    data["demand_curve"] = {}
    for product, size in season["size"].items():
        data["demand_curve"][product] = [int(size * level) for level in curve]
    data["constraints"] |= {"budget_per_period": None, "waste_limit_pct": None}  # TOML has no null.
    _fill_horizon(data)
    return data


def _fill_horizon(data: Data) -> None:
    for field in TIME_SERIES:
        data[field] = {key: list(islice(cycle(row), data["periods"])) for key, row in data[field].items()}


def _apply(change: dict[str, Any], data: Data) -> None:
    *sections, key = change["path"].split(".")
    for section in sections:
        data = data[section]
    if "scale" in change:
        data[key] = _map_numbers(data[key], lambda old: old * change["scale"], change.get("periods"))
    elif isinstance(change["set"], dict | list):
        data[key] = deepcopy(change["set"])
    else:
        data[key] = _map_numbers(data[key], lambda _: change["set"], change.get("periods"))


def _map_numbers(value: Any, change: Callable[[Any], Any], periods: list[int] | None = None) -> Any:
    if isinstance(value, dict):
        return {key: _map_numbers(inner, change, periods) for key, inner in value.items()}
    if isinstance(value, list):
        return [change(old) if periods is None or t in periods else old for t, old in enumerate(value, 1)]
    return change(value)


def _redraw(data: Data, key: str) -> None:
    random = np.random.default_rng(int.from_bytes(hashlib.sha256(key.encode()).digest()[:4], "little"))
    data["demand_curve"] = _map_numbers(data["demand_curve"], lambda old: int(old) * random.uniform(*_NOISE))
    # Rounded, so that a prompt holds short numbers and the last bit of a draw cannot change an instance.
    data["cold_capacity"] = _map_numbers(
        data["cold_capacity"], lambda old: round(old * random.uniform(*_NOISE), 3)
    )
