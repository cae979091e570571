"""`reloop defects`."""

import json
from typing import Annotated

import typer


def defects(
    arguments: Annotated[list[str] | None, typer.Argument(metavar="[retail | DIR]... [KEY=VALUE]...")] = None,
    faults: Annotated[
        str,
        typer.Option(metavar="KINDS", help="Any of constraint,structure,term,sense,hardcoded. Default: all."),
    ] = "",
    per_program: Annotated[
        int | None,
        typer.Option(min=0, metavar="N", help="At most N random faults in a program."),
    ] = None,
    limit: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="The first N programs of each.")
    ] = None,
    seed: Annotated[int, typer.Option(metavar="N", help="For the draw of faults.")] = 0,
    harms: Annotated[
        int,
        typer.Option(min=0, max=8, metavar="N", help="Kinds of harmful repair to try on each found fault."),
    ] = 1,
    trace_only: Annotated[
        bool, typer.Option("--trace-only", help="Leave out the slow threshold testers.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Also lists every program and fault.")] = False,
) -> None:
    """Inject faults into the retail reference, or a sweep's correct programs, and compare the testers."""
    from pathlib import Path

    from reloop.config import load_single
    from reloop.defects.command import design_of, run
    from reloop.defects.tally import print_tally

    settings = [word for word in arguments or [] if "=" in word and not Path(word).is_dir()]
    config = load_single(settings)
    design = design_of(config, faults, trace_only, per_program, seed, harms)
    figures = run([word for word in arguments or [] if word not in settings], limit, design, config)
    if as_json:
        print(json.dumps(figures, indent=2))
    else:
        print_tally(figures, design)
    raise typer.Exit(int(bool(figures["errors"])))
