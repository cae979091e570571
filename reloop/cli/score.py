"""`reloop score`."""

from typing import Annotated

import typer

from reloop.cli.options import KeyValues
from reloop.cli.sweep import run_grid


def score(
    file: Annotated[str, typer.Argument(metavar="FILE", help="JSON Lines, JSON, CSV, Excel or Parquet.")],
    settings: KeyValues = None,
    response: Annotated[str | None, typer.Option(metavar="FIELD", help="Where a row's reply is.")] = None,
    id_: Annotated[str | None, typer.Option("--id", metavar="FIELD", help="Where its id is.")] = None,
    question: Annotated[str | None, typer.Option(metavar="FIELD", help="Where its question is.")] = None,
    answer: Annotated[str | None, typer.Option(metavar="FIELD", help="Where its answer is.")] = None,
) -> None:
    """Run and grade replies that were made elsewhere. Several replies to one problem are samples.

    \b
    A row has a `response`, and either its own question and answer, or an id in benchmark=.
    A FIELD may be nested, as in choices.0.message.content.

    \b
    benchmark=industryor              the problems that the rows answer
    model=NAME                        what the results call the model
    out=FOLDER  sandbox=docker        and the other settings of a sweep
    """
    from reloop.benchmarks.settings import GenerationsFile
    from reloop.config.score import load_score
    from reloop.sweep.planning.generations import GenerationsGrid

    source = GenerationsFile(file, response, id_, question, answer)
    run_grid(GenerationsGrid(*load_score(source, settings or [])))
