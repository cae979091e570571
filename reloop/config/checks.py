"""A `--checks` file: the parameters that a model has to depend on."""

from difflib import get_close_matches
from pathlib import Path
from typing import Any

from reloop.benchmarks.tables import read_table
from reloop.config.values import build
from reloop.errors import InputError
from reloop.inputs import MAX_CONFIG
from reloop.method.findings import Check

_COLUMNS = ("path", "role", "description", "in_objective")


def read_checks(path: str | Path) -> tuple[Check, ...]:
    checks = []
    for row in read_table(path, MAX_CONFIG, _COLUMNS):
        try:
            checks.append(_check(row.cells))
        except InputError as error:
            raise InputError(f"{row.where}: {error}") from None
    if not checks:
        raise InputError(f'{path} lists no checks; write them as [{{"path": "costs.waste", "role": "cost"}}]')
    return tuple(dict.fromkeys(checks))


def _check(cells: dict[str, Any]) -> Check:
    filled = {name: value for name, value in cells.items() if value is not None}
    # Other fields are the user's notes, but a misspelt role must not become `other` unseen.
    for name in sorted(filled.keys() - _COLUMNS):
        if close := get_close_matches(name, [column for column in _COLUMNS if column not in cells], n=1):
            raise InputError(f"unknown field {name}. Did you mean {close[0]}?")
    known = {name: filled[name] for name in _COLUMNS if name in filled}
    return build(Check, "", {name: v.strip() if isinstance(v, str) else v for name, v in known.items()})
