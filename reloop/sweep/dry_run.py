"""What a sweep would do and cost. It starts no Ray, asks no model and writes no results."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

from rich import box
from rich.table import Table

from reloop.errors import ReLoopError
from reloop.models import check_ready
from reloop.sweep.driver import choose_sandbox, refuse_lost_results
from reloop.sweep.planning.estimate import ExpectedUsage, estimate
from reloop.sweep.planning.grid import Grid, Work
from reloop.sweep.planning.resume import work_left
from reloop.sweep.running.budget import refuse_unpriced
from reloop.terminal import console, inert


def print_dry_run(grid: Grid) -> None:
    """A check that fails is shown and not raised: the sweep may be meant for another machine."""
    try:
        refuse_lost_results(grid.config.out)
        work, folder = work_left(grid), f"ok: {grid.out}"
    except (ReLoopError, OSError) as error:
        work, folder = grid.work, f"not ready: {error}"
    left = Counter(one.key[:3] for one in work)
    cells = [(*name, f"{len(cell.row_keys()):,}", f"{left[name]:,}") for name, cell in grid.cells.items()]
    cells.append(("total", "", "", f"{len(grid.work):,}", f"{len(work):,}"))
    _print("Grid", ["Model", "Benchmark", "Ablation"], ["Items", "To run"], cells)
    _print("Estimate", ["Model"], ["GPUs", "Calls", "Tokens in", "Tokens out", "US$"], _estimates(grid, work))
    lines = [
        "The estimate assumes typical reply lengths and an empty cache. Models take turns on GPUs.",
        *(["An agent is counted as one call."] if any(model.agent for model in grid.config.models) else []),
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
    models, verifier = grid.models_for(grid.work), grid.verifier_for(grid.work)
    dollars = 0.0
    for model in models:
        used = totals[model]
        cost = model.prices.cost(round(used.input_tokens), round(used.output_tokens))
        unpriced = "no prices" if model.is_api else "-"
        yield model.name, str(model.gpus), *_counts(used), unpriced if cost is None else f"{cost:,.2f}"
        dollars += cost or 0.0
    beside = verifier.gpus if verifier else 0
    fewest = beside + max((model.gpus for model in models if model != verifier), default=0)
    yield "total", f"at least {fewest}" if fewest else "0", *_counts(*totals.values()), f"{dollars:,.2f}"


def _counts(*parts: ExpectedUsage) -> Iterator[str]:
    for unit in ("calls", "input_tokens", "output_tokens"):
        yield f"{sum(getattr(part, unit) for part in parts):,.0f}"


def _checks(grid: Grid) -> Iterator[tuple[str, Callable[[], object]]]:
    models = grid.models_for(grid.work)
    for model in models:
        if model.is_api:
            yield f"key for {model.name}", partial(check_ready, model)
    if grid.config.budget.dollars is not None:
        yield "budget", partial(refuse_unpriced, grid.config.budget, models)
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
