"""`reloop sweep`."""

from typing import TYPE_CHECKING

import typer

from reloop.cli.options import KeyValues
from reloop.terminal import console, inert

if TYPE_CHECKING:
    from reloop.config.settings import SweepConfig
    from reloop.sweep.planning.grid import Grid


def sweep(settings: KeyValues = None) -> None:
    """Run models x benchmarks x ablations and score them. With no settings, run the demo.

    \b
    model=claude-opus-4-6,openai:ID   also anthropic:ID, vllm:HF_ID, replay:FILE, agent:FILE.py:NAME
    benchmark=mamo_complex,my.csv     a name or a file
    ablation=direct,cot,full          what the method does
    experiment=main                   a preset of all three
    limit=10  ids=3,7  repeat=3       which problems, and how often
    out=FOLDER                        the same command again resumes it
    dry_run=true  budget.dollars=20   see the cost first, or cap it
    sandbox=docker  solver=highs      both default to auto
    """
    from reloop.config import load_sweep

    run(load_sweep(settings or []))


def run(config: "SweepConfig") -> None:
    """Also what a submitted job calls."""
    from reloop.sweep.planning.grid import Grid

    run_grid(Grid(config))


def run_grid(grid: "Grid") -> None:
    if grid.config.dry_run:
        from reloop.sweep.dry_run import print_dry_run

        print_dry_run(grid)
        return
    from reloop.report.summary import print_summary
    from reloop.sweep.driver import run_sweep

    ending = run_sweep(grid)
    print_summary(ending.cells, ending.rows)
    console().print(inert("\n".join(ending.notes)), soft_wrap=True)
    raise typer.Exit(ending.exit_status)
