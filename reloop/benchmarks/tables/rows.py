"""From a record in its file's own terms to a row with named fields."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple

from reloop.errors import InputError

Fields = Mapping[str, Sequence[str]]
"""For each field, the columns or dotted paths that may hold it, in order. A header must name the first."""


class RawRow(NamedTuple):
    where: str
    cells: Iterable[tuple[Any, Any]]
    delimiter: str | None = None
    key: str | None = None
    """Its key in an object, or the name of its folder."""


@dataclass(frozen=True)
class TableRow:
    where: str
    """The file and the line, for messages."""
    values: dict[str, Any]
    """By field, with the empty ones left out."""
    cells: dict[str, Any]
    """By column name, in lower case with underscores. An empty cell is None."""
    delimiter: str | None
    key: str | None
    """Its key in an object, or the name of its folder."""
    blank: frozenset[str]
    """The fields that hold empty text, as opposed to null."""


def to_rows(records: Sequence[RawRow], fields: Fields, fallbacks: Fields) -> list[TableRow]:
    """A field's fallbacks count only if no row has its own columns, so that they never fill a gap."""
    known = set(chain(*fields.values()))
    tables = [_cells(record, known) for record in records]
    in_use = dict(fields)
    for field, paths in fallbacks.items():
        if not any(has_field(cells, fields[field]) for cells in tables):
            in_use[field] = paths
    return [_row(record, cells, in_use) for record, cells in zip(records, tables, strict=True)]


def column_name(heading: object) -> str:
    return re.sub(r"[\s-]+", "_", heading.strip().lower()) if isinstance(heading, str) else ""


def is_empty(value: object) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())


def has_field(cells: Mapping[str, Any], paths: Iterable[str]) -> bool:
    return any(look_up(cells, path) is not None for path in paths)


def look_up(value: Any, path: str) -> Any:
    """What a path such as `choices.0.text` leads to, or None. A name is looked up in each item of a list."""
    if not path:
        return value
    first, _, rest = path.partition(".")
    if isinstance(value, list):
        if not re.fullmatch(r"-?\d+", first):
            found = [look_up(item, path) for item in value]
            return found if any(item is not None for item in found) else None
        return look_up(value[int(first)], rest) if -len(value) <= int(first) < len(value) else None
    if not isinstance(value, Mapping):
        return value if isinstance(value, InputError) else None
    by_name = {column_name(name): part for name, part in value.items()}
    if column_name(path) in by_name:  # A flattened table has the dots in its headings.
        return by_name[column_name(path)]
    if rest.startswith("json.") and f"{column_name(first)}.json" in by_name:  # a file in a problem's folder
        rest = rest.removeprefix("json.")
    return look_up(by_name.get(column_name(first)), rest)


def _cells(record: RawRow, known: set[str]) -> dict[str, Any]:
    cells: dict[str, Any] = {}
    for heading, value in record.cells:
        name = column_name(heading)
        if name in cells and name in known:
            raise InputError(f"{record.where}: {name} appears twice; keep one")
        if name:
            cells[name] = value
    return cells


def _row(record: RawRow, cells: dict[str, Any], fields: Fields) -> TableRow:
    values: dict[str, Any] = {}
    blank = set()
    for field, paths in fields.items():
        for path in paths:
            value = cells.get(path) if path.isidentifier() and path.islower() else look_up(cells, path)
            if not is_empty(value):
                values.setdefault(field, value)
            elif value is not None:
                blank.add(field)
        if isinstance(values.get(field), InputError):
            raise InputError(f"{record.where}: the {field} {values[field]}")
    filled = {name: None if is_empty(value) else value for name, value in cells.items()}
    return TableRow(record.where, values, filled, record.delimiter, record.key, frozenset(blank))
