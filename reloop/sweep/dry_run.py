"""What a sweep would do and cost. It starts no Ray, asks no model and writes no results."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

from rich import box
from rich.table import Table

from reloop.config.settings import SweepConfig
from reloop.errors import ReLoopError
from reloop.models import check_ready
from reloop.models.settings import ModelSettings
from reloop.sweep.driver import choose_sandbox, refuse_lost_results
from reloop.sweep.planning.estimate import Estimate, estimate
from reloop.sweep.planning.grid import Grid, Work
from reloop.sweep.planning.resume import work_left
from reloop.sweep.running.budget import refuse_unpriced
from reloop.terminal import console, inert


def print_dry_run(config: SweepConfig) -> None:
    """A check that fails is shown and not raised: the sweep may be meant for another machine."""
    grid = Grid(config)
    try:
        refuse_lost_results(config.out)
        work, folder = work_left(grid), f"ok: {grid.out}"
    except (ReLoopError, OSError) as error:
        work, folder = grid.work, f"not ready: {error}"
    left = Counter(one.key[:3] for one in work)
    cells = [(*name, f"{len(cell.row_keys()):,}", f"{left[name]:,}") for name, cell in grid.cells.items()]
    cells.append(("total", "", "", f"{len(grid.work):,}", f"{len(work):,}"))
    _print("Grid", ["Model", "Benchmark", "Ablation"], ["Items", "To run"], cells)
    _print(
        "Estimate",
        ["Model"],
        ["GPUs", "Calls", "Tokens in", "Tokens out", "US$"],
        _estimates(grid, work),
    )
    lines = [
        "The estimate assumes typical reply lengths and an empty cache. Models take turns on GPUs.",
        "",
        "Checks",
        *(f"  benchmark {name}: ok: {len(found.items)} problems" for name, found in grid.benchmarks.items()),
        *(f"  {subject}: {_verdict(check)}" for subject, check in _checks(grid)),
        f"  results: {folder}",
        "",
        "This was a dry run: nothing was spent, and no results were written.",
    ]
    console().print(inert("\n".join(lines)), soft_wrap=True)


def _estimates(grid: Grid, work: Sequence[Work]) -> Iterator[tuple[str, ...]]:
    totals = estimate(grid, work)
    models, verifier = grid.models_for(grid.work)
    whole, dollars = Estimate(), 0.0
    for model in _sources(grid):
        used = totals.get(model, Estimate())
        cost = model.prices.cost(round(used.input_tokens), round(used.output_tokens))
        unpriced = "no prices" if model.is_api else "-"
        yield model.name, str(model.gpus), *_counts(used), unpriced if cost is None else f"{cost:,.2f}"
        whole = Estimate(*map(sum, zip(vars(whole).values(), vars(used).values(), strict=True)))
        dollars += cost or 0.0
    beside = verifier.gpus if verifier else 0
    fewest = beside + max((model.gpus for model in models if model != verifier), default=0)
    yield "total", f"at least {fewest}" if fewest else "0", *_counts(whole), f"{dollars:,.2f}"


def _counts(used: Estimate) -> list[str]:
    return [f"{count:,.0f}" for count in vars(used).values()]


def _sources(grid: Grid) -> list[ModelSettings]:
    models, verifier = grid.models_for(grid.work)
    return list(dict.fromkeys([*models, *([verifier] if verifier else [])]))


def _checks(grid: Grid) -> Iterator[tuple[str, Callable[[], object]]]:
    for model in _sources(grid):
        if model.is_api:
            yield f"key for {model.name}", partial(check_ready, model)
    if grid.config.budget.dollars is not None:
        yield "budget", partial(refuse_unpriced, grid.config.budget, _sources(grid))
    yield "sandbox and licence", lambda: choose_sandbox(grid).kind


def _verdict(check: Callable[[], object]) -> str:
    try:
        found = check()
    except ReLoopError as error:
        return f"not ready: {error}"
    return f"ok: {found}" if found else "ok"


def _print(title: str, names: list[str], numbers: list[str], rows: Iterable[Sequence[str]]) -> None:
    table = Table(title=title, title_justify="left", box=box.SIMPLE_HEAD, padding=(0, 1, 0, 0))
    for heading in (*names, *numbers):
        table.add_column(heading, justify="left" if heading in names else "right", overflow="fold")
    for row in rows:
        table.add_row(*map(inert, row))
    console().print(table)
