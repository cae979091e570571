"""The records of JSON text: lines, an array, or one object keyed by id."""

import json
import re
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

from reloop.benchmarks.tables.rows import Fields, RawRow, has_field
from reloop.errors import InputError
from reloop.inputs import parse_records


def json_records(text: str, path: Path, fields: Fields) -> Iterator[RawRow]:
    needed = next(iter(fields.values()))
    records = parse_records(text, str(path))
    first = list(islice(records, 2))
    if len(first) == 1 and text.lstrip().startswith("{") and _is_keyed(first[0].fields, fields):
        yield from _keyed_records(first[0].fields, text, path)
        return
    for line, record in chain(first, records):
        where = f"{path}, line {line}"
        if len(record) == 1 and isinstance(record[min(record)], list) and not has_field(record, needed):
            raise InputError(f"{where}: the list is inside {min(record)!r}; the file must hold it alone")
        yield RawRow(where, record.items())


def _is_keyed(whole: dict[str, Any], fields: Fields) -> bool:
    """Whether the file's one object holds the rows, as opposed to being the only row."""
    needed = next(iter(fields.values()))
    if not whole or has_field(whole, needed):
        return False
    rows = [value for value in whole.values() if isinstance(value, dict)]
    return len(rows) == len(whole) or any(has_field(row, needed) for row in rows)


def _keyed_records(whole: dict[str, Any], text: str, path: Path) -> Iterator[RawRow]:
    line, position = 1, 0
    for key, value in whole.items():
        spellings = [re.escape(json.dumps(key, ensure_ascii=escaped)) for escaped in (True, False)]
        if found := re.compile(rf"({'|'.join(spellings)})\s*:").search(text, position):
            line, position = line + text.count("\n", position, found.end()), found.end()
        where = f"{path}, line {line}, key {key!r}"
        if not isinstance(value, dict):
            raise InputError(f"{where}: expected a JSON object, in braces")
        yield RawRow(where, value.items(), key=key.strip())
