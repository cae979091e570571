"""`reloop submit`, and the hidden command that its job runs."""

from pathlib import Path
from typing import Annotated

import typer

from reloop.cli.options import KeyValues
from reloop.cli.sweep import run


def submit(
    settings: KeyValues = None,
    address: Annotated[
        str | None,
        typer.Option(
            metavar="URL", envvar=["RAY_API_SERVER_ADDRESS", "RAY_ADDRESS"], help="The cluster's dashboard."
        ),
    ] = None,
    no_wait: Annotated[bool, typer.Option("--no-wait", help="Return once the job is accepted.")] = False,
) -> None:
    """Run a sweep on a Ray cluster, through `ray job submit`.

    Takes the settings of `reloop sweep`. The files that they name are read here and uploaded, with this copy
    of ReLoop. Keys are not: set them on the head node. `out` is an absolute path there, or a URI.
    """
    from reloop.config import load_sweep
    from reloop.sweep.ray.submit import submit_sweep

    raise typer.Exit(submit_sweep(load_sweep(settings or []), address, wait=not no_wait))


def job() -> None:
    """Run the sweep that `reloop submit` packed into the working folder."""
    from reloop.sweep.ray.bundle import unpack

    run(unpack(Path()))
