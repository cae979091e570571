"""`reloop retail`: generate, solve and audit retail instances."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, TypeVar

import typer

from reloop.cli.options import AsJson
from reloop.errors import InputError
from reloop.terminal import console, inert, notice

retail = typer.Typer(help="Generate, solve and audit retail instances.", no_args_is_help=True)

Out = Annotated[Path, typer.Option(help="The JSON Lines file to write.", dir_okay=False)]
T = TypeVar("T")


@retail.command()
def generate(
    out: Out,
    seed: Annotated[int, typer.Option(help="0 gives benchmark=retail; any other, new instances.", min=0)] = 0,
    variants: Annotated[int, typer.Option(help="Instances of each archetype.", min=1, max=200)] = 5,
    schema_only: Annotated[bool, typer.Option("--schema-only", help="Keep data out of the prompts.")] = False,
) -> None:
    """Write a benchmark file, solving each new instance for its label."""
    from reloop.benchmarks.retail.edition import generated_line
    from reloop.benchmarks.retail.instances import instances

    work = _tracked(list(instances(seed, variants)))
    _write(out, (generated_line(archetype, data, embedded=not schema_only) for archetype, data in work))


@retail.command()
def labels(out: Out) -> None:
    """Recompute the labels of benchmark=retail, in the format in which they ship."""
    from reloop.benchmarks.retail.instances import instances
    from reloop.benchmarks.retail.labels import computed

    _write(out, (json.dumps(computed(data)) + "\n" for _, data in _tracked(list(instances()))))


@retail.command()
def solve(
    instance: Annotated[Path, typer.Argument(help="An instance, as a JSON file.")],
    time_limit: Annotated[int, typer.Option(help="Seconds to search on an integer instance.", min=1)] = 60,
    as_json: AsJson = False,
) -> None:
    """Solve one instance with the reference model."""
    from reloop.benchmarks.retail.reference import solving
    from reloop.benchmarks.retail.schema import validated
    from reloop.inputs import read_data

    optimum = solving.solve(validated(read_data(instance), str(instance)), time_limit)
    result = {
        "status": "optimal" if optimum.proven else "time_limit",
        "objective": round(optimum.objective, 6),
        "bound": round(optimum.bound, 6),
    }
    print(json.dumps(result) if as_json else "\n".join(f"{key}: {value}" for key, value in result.items()))


@retail.command()
def audit(
    file: Annotated[Path, typer.Argument(help="A published or generated retail benchmark file.")],
    search: Annotated[bool, typer.Option("--search", help="Also find a plan for integer instances.")] = False,
    as_json: AsJson = False,
) -> None:
    """Re-solve a file; list labels that contradict their prompts, and idle mechanisms."""
    from reloop.benchmarks.retail.published import audit as auditing
    from reloop.benchmarks.retail.published.audit_text import describe

    audits = [auditing.audit(item, search=search) for item in _tracked(auditing.read(file))]
    print(json.dumps([asdict(one) for one in audits], indent=2) if as_json else inert(describe(audits)))


def _tracked(work: Sequence[T]) -> Iterator[T]:
    from rich.progress import track

    errors = console(stderr=True)
    yield from track(work, "Solving", console=errors, transient=True, disable=not errors.is_terminal)


def _write(out: Path, lines: Iterable[str]) -> None:
    """Refuse a bad path before any solve, and leave an earlier file as it is until the new one is whole."""
    partial = out.with_name(f"{out.name}.partial")
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        file = partial.open("w", encoding="utf-8", newline="\n")
    except OSError as error:
        raise InputError(f"cannot write {out}: {error.strerror}") from None
    try:
        with file:
            file.writelines(lines)
        partial.replace(out)
    finally:
        partial.unlink(missing_ok=True)
    notice(f"Wrote {out}.")
