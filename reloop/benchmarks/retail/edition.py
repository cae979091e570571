"""Our edition of the benchmark: generated instances, our own statements, and recomputable labels."""

import hashlib
import json
from typing import Any

from reloop.benchmarks.items import Benchmark, Item
from reloop.benchmarks.retail import labels
from reloop.benchmarks.retail.instances import instances, story
from reloop.benchmarks.retail.mechanisms import Data
from reloop.benchmarks.retail.prompts import statement
from reloop.benchmarks.retail.tiers import tiered
from reloop.errors import SetupError
from reloop.method.problem import Problem


def benchmark(name: str, *, embedded: bool) -> Benchmark:
    """The 190 instances of seed 0. Its hash is that of the file which `retail generate` writes."""
    items = tuple(_item(archetype, data, _shipped(data), embedded) for archetype, data in instances())
    return Benchmark(name, hashlib.sha256("".join(map(_line, items)).encode()).hexdigest(), items)


def generated_line(archetype: str, data: Data, *, embedded: bool) -> str:
    """One line of a benchmark file. An instance without a shipped label is solved."""
    return _line(_item(archetype, data, labels.shipped(data) or labels.computed(data), embedded))


def _shipped(data: Data) -> labels.Entry:
    if (entry := labels.shipped(data)) is None:
        raise SetupError(
            f"the shipped label of {data['name']} was computed from other data than the generator now gives. "
            "Write a benchmark file with `reloop retail generate`, or replace the package's labels.jsonl "
            "with the output of `reloop retail labels`"
        )
    return entry


def _item(archetype: str, data: Data, entry: labels.Entry, embedded: bool) -> Item:
    text = statement(story(archetype), data, embedded=embedded)
    return tiered(Problem(data["name"], text, data), labels.as_label(entry))


def _line(item: Item) -> str:
    row: dict[str, Any] = {
        "id": item.problem.id,
        "family": item.family,
        "archetype": item.archetype,
        "answer": item.label.value,
        "bound": item.label.bound,
        "tolerance": item.label.tolerance,
        "loose_tolerance": item.label.loose_tolerance,
        "question": item.problem.text,
        "data": item.problem.data,
    }
    return json.dumps(row) + "\n"
