"""`reloop doctor`."""

import typer

from reloop.cli.options import KeyValues
from reloop.errors import SetupError
from reloop.terminal import console, inert


def doctor(settings: KeyValues = None) -> None:
    """Check Docker, the image, the other sandboxes, the licence, keys and GPUs, and give each remedy.

    Takes a sweep's settings, such as model=qwen3-32b or sandbox.licence=FILE, and exits with 3 if it finds
    a problem that would stop that sweep. It downloads nothing and calls no API.
    """
    from reloop.config import load_sweep
    from reloop.doctor import examine

    problems = 0
    for check in examine(load_sweep(settings or [])):
        problems += check.state == "problem"
        remedy = f"\n{'':9}{check.remedy}" if check.remedy else ""
        console().print(inert(f"{check.state:9}{check.subject}: {check.found}{remedy}"), soft_wrap=True)
    raise typer.Exit(SetupError.exit_status if problems else 0)
