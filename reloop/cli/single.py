"""`reloop verify` and `reloop solve`."""

from pathlib import Path
from typing import Annotated

import typer

Settings = Annotated[list[str] | None, typer.Argument(metavar="[KEY=VALUE]...")]
Data = Annotated[Path | None, typer.Option(metavar="FILE", help="JSON that the program finds in `data`.")]
Json = Annotated[bool, typer.Option("--json", help="Write only JSON to standard output.")]


def verify(
    program: Annotated[Path, typer.Argument(metavar="PROGRAM.py")],
    settings: Settings = None,
    data: Data = None,
    checks: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The parameters that the model must use, with roles.")
    ] = None,
    problem: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A text from which model=NAME lists the checks.")
    ] = None,
    include: Annotated[
        list[Path] | None, typer.Option(metavar="PATH", help="A file or folder that the program needs.")
    ] = None,
    against: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A second program for the same problem.")
    ] = None,
    checker: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Python that defines violations(x), and perhaps value(x)."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Test any gurobipy script for faults that still solve. This needs no language model."""
    from reloop import api
    from reloop.api.display import display
    from reloop.config.checks import read_checks
    from reloop.inputs import read_data

    result = api.verify(
        program,
        data=read_data(data) if data else None,
        checks=read_checks(checks) if checks else (),
        problem=problem,
        include=include or (),
        against=against,
        checker=checker,
        settings=settings or (),
    )
    display(result, as_json, solution=False)
    raise typer.Exit(int(bool(result.faults)))


def solve(
    problem: Annotated[Path, typer.Argument(metavar="PROBLEM.txt")],
    settings: Settings = None,
    data: Data = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write program.py, data.json and result.json here.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Turn a problem's text into a checked program and its solution, with model=NAME."""
    from reloop import api
    from reloop.api.display import display
    from reloop.api.saving import reserve, save
    from reloop.inputs import read_data

    if out:
        reserve(out)
    result = api.solve(problem, data=read_data(data) if data else None, settings=settings or ())
    display(result, as_json, solution=True)
    if out:
        save(result, out)
    raise typer.Exit(int(bool(result.faults)))
