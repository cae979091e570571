"""`reloop show`."""

from typing import Annotated

import typer


def show(
    folder: Annotated[str, typer.Argument(metavar="DIR", help="A results folder, or its URI.")],
    problem_id: Annotated[str, typer.Argument(metavar="PROBLEM_ID", help="The problem's id.")],
    choices: Annotated[
        list[str] | None,
        typer.Argument(metavar="[KEY=VALUE]...", help="Choose by model, benchmark, ablation or repeat."),
    ] = None,
    short: Annotated[bool, typer.Option("--short", help="Only a line for each event.")] = False,
) -> None:
    """Print one problem's story: prompts, replies, programs, findings and repairs."""
    from reloop.report import show as work

    work.show(folder, problem_id, choices or (), short=short)
