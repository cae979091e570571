"""Rows with named fields, from JSON Lines, JSON, CSV, Excel, Parquet or a folder of folders.

A reader yields `RawRow`s in its file's own terms. `to_rows` alone maps their columns to fields.
Text is not given to pandas, whose readers give no line numbers and let repeated keys and extra cells pass.
"""

import csv
import io
import re
from collections.abc import Iterator
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import Any, NamedTuple

from reloop.benchmarks.tables.folders import folder_records
from reloop.benchmarks.tables.objects import json_records
from reloop.benchmarks.tables.parquet import parquet_records
from reloop.benchmarks.tables.rows import Fields, RawRow, TableRow, column_name, is_empty, to_rows
from reloop.benchmarks.tables.workbook import NumberedRows, open_sheets
from reloop.errors import InputError
from reloop.inputs import MAX_ROWS, read_text
from reloop.terminal import notice

__all__ = ["Fields", "TableRow", "read_table"]

_HEADER_WITHIN = 30


class _Header(NamedTuple):
    known: int
    """How many fields it names; 0 if the first is not among them."""
    names: list[Any]
    below: NumberedRows


def read_table(
    path: str | Path, limit: int, fields: Fields, fallbacks: Fields | None = None
) -> list[TableRow]:
    path, fallbacks = Path(path), fallbacks or {}
    if path.suffix.lower() in (".xls", ".xlsb", ".ods", ".numbers"):
        raise InputError(f"{path} is a kind of workbook that cannot be read; save it as .xlsx or CSV UTF-8")
    reader = folder_records if path.is_dir() else _READERS.get(path.suffix.lower(), _text_records)
    either = {field: [*paths, *fallbacks.get(field, ())] for field, paths in fields.items()}
    records = list(islice(reader(path, limit, either), MAX_ROWS + 1))
    if len(records) > MAX_ROWS:
        raise InputError(f"{path} has more than the limit of {MAX_ROWS:,} rows")
    return to_rows(records, fields, fallbacks)


def _find_header(lines: NumberedRows, fields: Fields) -> _Header:
    """The row near the top that names the most fields, so that a title is passed over."""
    top = list(islice(lines, _HEADER_WITHIN))
    best = _Header(0, [], lines)
    for index, (_, cells) in enumerate(top):
        names = {column_name(cell) for cell in cells}
        named = [not names.isdisjoint(map(column_name, columns)) for columns in fields.values()]
        if named[0] and sum(named) > best.known:
            best = _Header(sum(named), cells, chain(top[index + 1 :], lines))
    return best


def _no_header(subject: str, fields: Fields) -> InputError:
    names = next(iter(fields.values()))[:3]
    return InputError(f"{subject} with a header row that names {' or '.join(names)}")


def _text_records(path: Path, limit: int, fields: Fields) -> Iterator[RawRow]:
    text = read_text(path, limit)
    if text.lstrip().startswith("```"):
        raise InputError(f"{path}: remove the Markdown fence around the rows")
    if re.match(r"\s*(\{|\[\s*[{\]]|\Z)", text) or path.suffix.lower() in (".json", ".jsonl", ".ndjson"):
        return json_records(text, path, fields)
    return _csv_records(text, path, fields)


def _csv_records(text: str, path: Path, fields: Fields) -> Iterator[RawRow]:
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    known = {mark: _find_header(_csv_lines(text, path, mark, False), fields).known for mark in ",;\t|"}
    delimiter = max(known, key=lambda mark: known[mark])
    if not known[delimiter]:
        raise _no_header(f"{path} is neither JSON nor CSV", fields)
    _, names, lines = _find_header(_csv_lines(text, path, delimiter, True), fields)
    while is_empty(names[-1]):  # or the second half of an unquoted 1,234 could vanish under it
        names.pop()
    for line, cells in lines:
        if not all(map(is_empty, cells[len(names) :])):
            raise InputError(
                f"{path}, line {line}: {len(cells)} cells under {len(names)} headings; "
                f"put double quotes around a cell that contains {delimiter!r}"
            )
        if not all(map(is_empty, cells)):
            yield RawRow(f"{path}, line {line}", zip(names, cells, strict=False), delimiter)


def _csv_lines(text: str, path: Path, delimiter: str, strict: bool) -> NumberedRows:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=strict)
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{path}, line {line}: a double quote is not closed, or is not doubled in its cell ({error})"
        ) from None


def _workbook_records(path: Path, limit: int, fields: Fields) -> Iterator[RawRow]:
    with open_sheets(path, limit) as sheets:
        headers = {name: _find_header(lines, fields) for name, lines in sheets.items()}
        # A sheet of notes may mention one field, so a header with two is preferred.
        tables = [name for name in headers if headers[name].known > 1]
        tables = tables or [name for name in headers if headers[name].known]
        if not tables:
            raise _no_header(f"{path} has no visible sheet", fields)
        if len(tables) > 1:
            raise InputError(f"{path} has a table on each of the sheets {tables}; hide all but one")
        (sheet,) = tables
        if len(sheets) > 1:
            notice(f"{path}: of {len(sheets)} sheets, only {sheet!r} is read.")
        for line, cells in headers[sheet].below:
            named = [pair for pair in zip_longest(headers[sheet].names, cells) if not is_empty(pair[0])]
            if not all(is_empty(cell) for _, cell in named):
                yield RawRow(f"{path}, sheet {sheet!r}, row {line}", named)


_READERS = {
    ".xlsx": _workbook_records,
    ".xlsm": _workbook_records,
    ".parquet": parquet_records,
    ".pq": parquet_records,
}
