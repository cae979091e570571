"""Filling a settings dataclass. A field's type decides how its value is read, so nothing is guessed."""

import csv
import math
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import MISSING, fields, is_dataclass
from decimal import Decimal, InvalidOperation
from difflib import get_close_matches
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar, Union, cast, get_args, get_origin, get_type_hints

from reloop.errors import InputError
from reloop.inputs import check_data, is_file, nearest, parse_json

T = TypeVar("T")

SWITCH = {"true": True, "yes": True, "on": True, "1": True} | dict.fromkeys(
    ("false", "no", "off", "0"), False
)


class Argument(str):
    """A value from the command line, where a number and its text look the same."""


def build(cls: type[T], prefix: str, *layers: Mapping[str, Any]) -> T:
    """Keys may be dotted or nested, and later layers win. `prefix` leads the keys in messages."""
    values: dict[str, Any] = {}
    for layer in layers:
        for key, value in layer.items():
            _assign(cls, values, prefix, str(key), value)
    return _construct(cls, values, prefix)


def keys(cls: Any, prefix: str = "") -> Iterator[str]:
    for name, hint in get_type_hints(cls).items():
        yield from keys(hint, f"{prefix}{name}.") if is_dataclass(hint) else [prefix + name]


def unknown_key(key: str, valid: list[str]) -> InputError:
    leaf = key.lower().replace("-", "_").strip("_+").rpartition(".")[2]
    same_leaf = [
        name for name in valid if name.rpartition(".")[2] == leaf and not name.startswith("verifier.")
    ]
    close = (
        get_close_matches(key.lower(), valid, n=1, cutoff=0.9)
        or [name for name in valid if name.startswith(f"{key}.")]
        or same_leaf
        or get_close_matches(key.lower(), valid, n=1, cutoff=0)
    )
    return InputError(f"unknown setting {key}. Did you mean {' or '.join(close)}?")


def split(key: str, value: Any) -> list[Any]:
    """A YAML list, or text with commas. A file's name is one value; so is text in double quotes."""
    if not isinstance(value, str):
        return value if isinstance(value, list) else [value]
    if is_file(value) or is_file(value.partition(":")[2]):
        return [value]
    if value == "[]":
        return []
    if value.startswith("[") and value.endswith("]"):
        value = value[1:-1]
    try:
        rows = list(csv.reader(value.splitlines(), skipinitialspace=True, strict=True))
    except csv.Error as error:
        raise InputError(f"{key}: cannot read the list: {error}") from None
    parts = [part.strip() for row in rows for part in row if part.strip()]
    if not parts:
        raise InputError(f"{key} lists nothing")
    return parts


def convert(hint: Any, key: str, value: Any) -> Any:
    if get_origin(hint) in (Union, UnionType):
        if value is None or (isinstance(value, str) and value.lower() in ("null", "none")):
            return None
        (hint,) = (option for option in get_args(hint) if option is not NoneType)
    if get_origin(hint) is tuple:
        return tuple(convert(str, key, part) for part in split(key, [] if value is None else value))
    if value is None:
        raise InputError(f"{key} has no value")
    if hint is str and isinstance(value, str):
        return str(value)
    word = str(value).strip().lower()
    if get_origin(hint) is Literal:
        if word not in get_args(hint):
            raise InputError(f"{key} cannot be {value!r}. {nearest(word, get_args(hint))}")
        return word
    if hint is bool and word in SWITCH:
        return SWITCH[word]
    if hint in (int, float) and (number := _number(word, hint)) is not None:
        return number
    wanted = {bool: "true or false", int: "a whole number", float: "a number", str: "text, in quotes"}
    raise InputError(f"{key} must be {wanted.get(hint, 'left out')}, not {value!r:.60}")


def _number(word: str, kind: type) -> float | None:
    with suppress(InvalidOperation, ValueError):
        number = Decimal(word)
        if math.isfinite(number) and kind is float:
            return float(number)
        if math.isfinite(number) and number == int(number):
            return int(number)
    return None


def _assign(cls: Any, values: dict[str, Any], prefix: str, key: str, value: Any) -> None:
    name, _, rest = key.partition(".")
    hint: Any = get_type_hints(cls).get(name)
    if get_origin(hint) is dict:
        _assign_free(values, key.split("."), _free_value(prefix + key, value, whole=not rest))
    elif is_dataclass(hint) and (rest or isinstance(value, dict)):
        for inner, part in ({rest: value} if rest else value).items():
            _assign(hint, values.setdefault(name, {}), f"{prefix}{name}.", str(inner), part)
    elif hint is None or rest or is_dataclass(hint):
        raise unknown_key(prefix + key, list(keys(cls, prefix)))
    else:
        values[name] = convert(hint, prefix + key, value)


def _free_value(key: str, value: Any, whole: bool) -> Any:
    """A value that is passed on to a server or an engine has no type to go by, so it is read as JSON."""
    if isinstance(value, Argument):
        text = value.lower() if value.lower() in ("true", "false") else str(value)
        try:
            value = parse_json(text, key)
        except InputError:
            if text.startswith(("{", "[")):
                raise
            value = text
    if whole and not isinstance(value, dict):
        raise InputError(f"{key} holds settings of its own, as in {key}.NAME=VALUE")
    check_data(value, key)
    return value


def _assign_free(values: dict[str, Any], path: list[str], value: Any) -> None:
    for name in path[:-1]:
        inner = values.get(name)
        values[name] = dict(inner) if isinstance(inner, dict) else {}
        values = values[name]
    values[path[-1]] = value


def _construct(cls: type[T], values: dict[str, Any], prefix: str) -> T:
    hints = get_type_hints(cls)
    for field in fields(cast(Any, cls)):
        if field.name not in values and field.default is field.default_factory is MISSING:
            raise InputError(f"{prefix}{field.name} is missing")
    parts = {
        name: _construct(hints[name], value, f"{prefix}{name}.") if is_dataclass(hints[name]) else value
        for name, value in values.items()
    }
    try:
        return cls(**parts)
    except ValueError as error:
        raise InputError(f"{prefix[:-1]}: {error}" if prefix else str(error)) from None
