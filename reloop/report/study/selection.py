"""Choosing results with `key=value` arguments."""

import re
from collections.abc import Iterable, Sequence
from typing import TypeVar

from reloop.errors import InputError
from reloop.inputs import nearest

T = TypeVar("T")
AXES = ("model", "benchmark", "ablation")


def select(things: Sequence[T], arguments: Iterable[str], keys: Sequence[str] = AXES) -> list[T]:
    """The things whose attribute `key` is among the listed values, for every key given."""
    wanted: dict[str, set[str]] = {}
    for argument in arguments:
        key, equals, listed = (part.strip() for part in argument.partition("="))
        if not equals:
            raise InputError(f"expected key=value, such as ablation=full, not {argument!r}")
        if key not in keys:
            raise InputError(f"unknown key {key!r}. {nearest(key, keys)}")
        present = list(dict.fromkeys(str(getattr(thing, key)) for thing in things))
        # A name such as full[cpt=false,repairs=1] holds commas of its own.
        values = [listed] if listed in present else re.split(r"\s*,\s*(?![^\[]*\])", listed)
        for value in values:
            if value not in present:
                raise InputError(f"no result has {key}={value}. {nearest(value, present)}")
        wanted.setdefault(key, set()).update(values)
    chosen = [thing for thing in things if all(str(getattr(thing, key)) in wanted[key] for key in wanted)]
    if not chosen:
        raise InputError(f"no result has that combination of {' and '.join(wanted)}")
    return chosen
