"""Loading a benchmark, and choosing which of its problems to run."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from reloop.benchmarks.files import read_items
from reloop.benchmarks.items import Benchmark, Item
from reloop.benchmarks.locate import locate, sha256
from reloop.benchmarks.settings import BenchmarkSettings
from reloop.errors import InputError


def load(settings: BenchmarkSettings) -> Benchmark:
    benchmark = _load(settings)
    if settings.tolerance is None:
        return benchmark
    items = (
        replace(item, label=replace(item.label, tolerance=settings.tolerance)) for item in benchmark.items
    )
    return replace(benchmark, items=tuple(items))


def read_benchmark(path: Path, name: str | None = None) -> Benchmark:
    """A file's rows as they stand."""
    return Benchmark(name or path.stem, sha256(path), read_items(path))


def select(
    benchmarks: Sequence[Benchmark], limit: int | None = None, ids: Sequence[str] = ()
) -> dict[str, tuple[Item, ...]]:
    """By benchmark name and in the file's order: the listed problems, then the first `limit` of those."""
    wanted, known = set(ids), set[str]()
    chosen = {}
    for benchmark in benchmarks:
        known.update(item.problem.id for item in benchmark.items)
        listed = tuple(item for item in benchmark.items if not wanted or item.problem.id in wanted)
        chosen[benchmark.name] = listed[:limit]
    unknown = [name for name in ids if name not in known]
    if unknown:
        spans = [f"{b.name} has {b.items[0].problem.id} to {b.items[-1].problem.id}" for b in benchmarks]
        raise InputError(f"ids: there is no problem {', '.join(unknown[:10])} ({'; '.join(spans)})")
    for name, items in chosen.items():
        if not items:
            raise InputError(f"ids: none of them is in {name}; leave that benchmark out")
    return chosen


def _load(settings: BenchmarkSettings) -> Benchmark:
    if settings.kind == "demo":
        return read_benchmark(Path(__file__).parent / "demo" / "problems.jsonl", settings.name)
    if settings.kind == "file":
        from reloop.benchmarks.retail.published import adapt, recognises

        benchmark = read_benchmark(locate(settings), settings.name)
        return adapt(benchmark) if recognises(benchmark) else benchmark
    from reloop.benchmarks.retail.edition import benchmark as our_edition

    return our_edition(settings.name, embedded=settings.kind == "retail")
