"""Rows with named fields, from JSON Lines, JSON, CSV, Excel or Parquet.

A reader yields `_Record`s in its file's own terms. `_row` alone maps their columns to fields.
Text is not given to pandas, whose readers give no line numbers and let repeated keys and extra cells pass.
"""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import Any, NamedTuple

from reloop.benchmarks.workbook import Lines, open_sheets
from reloop.errors import InputError
from reloop.inputs import MAX_ROWS, parse_records, read_text, too_large
from reloop.terminal import notice

Fields = Mapping[str, Sequence[str]]
"""For each field, the columns that may hold it, in order. A header must name the first field."""

_HEADER_WITHIN = 30


@dataclass(frozen=True)
class TableRow:
    where: str
    """The file and the line, for messages."""
    values: dict[str, Any]
    """By field, with the empty ones left out."""
    cells: dict[str, Any]
    """By column name, in lower case with underscores. An empty cell is None."""
    delimiter: str | None


class _Record(NamedTuple):
    where: str
    cells: Iterable[tuple[Any, Any]]
    delimiter: str | None = None


class _Header(NamedTuple):
    known: int
    """How many fields it names; 0 if the first is not among them."""
    names: list[Any]
    below: Lines


def read_table(path: str | Path, limit: int, fields: Fields) -> list[TableRow]:
    path = Path(path)
    if path.suffix.lower() in (".xls", ".xlsb", ".ods", ".numbers"):
        raise InputError(f"{path} is a kind of workbook that cannot be read; save it as .xlsx or CSV UTF-8")
    reader = _READERS.get(path.suffix.lower(), _text_records)
    rows = [_row(record, fields) for record in islice(reader(path, limit, fields), MAX_ROWS + 1)]
    if len(rows) > MAX_ROWS:
        raise InputError(f"{path} has more than the limit of {MAX_ROWS:,} rows")
    return rows


def _row(record: _Record, fields: Fields) -> TableRow:
    cells: dict[str, Any] = {}
    for heading, value in record.cells:
        name = _column_name(heading)
        if name in cells and name in chain(*fields.values()):
            raise InputError(f"{record.where}: {name} appears twice; keep one")
        if name:
            cells[name] = None if _is_empty(value) else value
    values: dict[str, Any] = {}
    for field, columns in fields.items():
        for column in columns:
            if cells.get(column) is not None:
                values.setdefault(field, cells[column])
        if isinstance(values.get(field), InputError):
            raise InputError(f"{record.where}: the {field} {values[field]}")
    return TableRow(record.where, values, cells, record.delimiter)


def _column_name(heading: object) -> str:
    return re.sub(r"[\s-]+", "_", heading.strip().lower()) if isinstance(heading, str) else ""


def _is_empty(value: object) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())


def _find_header(lines: Lines, fields: Fields) -> _Header:
    """The row near the top that names the most fields, so that a title is passed over."""
    top = list(islice(lines, _HEADER_WITHIN))
    best = _Header(0, [], lines)
    for index, (_, cells) in enumerate(top):
        names = {_column_name(cell) for cell in cells}
        named = [not names.isdisjoint(columns) for columns in fields.values()]
        if named[0] and sum(named) > best.known:
            best = _Header(sum(named), cells, chain(top[index + 1 :], lines))
    return best


def _no_header(subject: str, fields: Fields) -> InputError:
    return InputError(f"{subject} with a header row that names {' or '.join(next(iter(fields.values())))}")


def _text_records(path: Path, limit: int, fields: Fields) -> Iterator[_Record]:
    text = read_text(path, limit)
    if text.lstrip().startswith("```"):
        raise InputError(f"{path}: remove the Markdown fence around the rows")
    if re.match(r"\s*(\{|\[\s*[{\]]|\Z)", text) or path.suffix.lower() in (".json", ".jsonl", ".ndjson"):
        return _json_records(text, path)
    return _csv_records(text, path, fields)


def _json_records(text: str, path: Path) -> Iterator[_Record]:
    for line, record in parse_records(text, str(path)):
        where = f"{path}, line {line}"
        if len(record) == 1 and isinstance(record[min(record)], list):
            raise InputError(f"{where}: the list is inside {min(record)!r}; the file must hold it alone")
        yield _Record(where, record.items())


def _csv_records(text: str, path: Path, fields: Fields) -> Iterator[_Record]:
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    known = {mark: _find_header(_csv_lines(text, path, mark, False), fields).known for mark in ",;\t|"}
    delimiter = max(known, key=lambda mark: known[mark])
    if not known[delimiter]:
        raise _no_header(f"{path} is neither JSON nor CSV", fields)
    _, names, lines = _find_header(_csv_lines(text, path, delimiter, True), fields)
    while _is_empty(names[-1]):  # or the second half of an unquoted 1,234 could vanish under it
        names.pop()
    for line, cells in lines:
        if not all(map(_is_empty, cells[len(names) :])):
            raise InputError(
                f"{path}, line {line}: {len(cells)} cells under {len(names)} headings; "
                f"put double quotes around a cell that contains {delimiter!r}"
            )
        if not all(map(_is_empty, cells)):
            yield _Record(f"{path}, line {line}", zip(names, cells, strict=False), delimiter)


def _csv_lines(text: str, path: Path, delimiter: str, strict: bool) -> Lines:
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


def _workbook_records(path: Path, limit: int, fields: Fields) -> Iterator[_Record]:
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
            named = [pair for pair in zip_longest(headers[sheet].names, cells) if not _is_empty(pair[0])]
            if not all(_is_empty(cell) for _, cell in named):
                yield _Record(f"{path}, sheet {sheet!r}, row {line}", named)


def _parquet_records(path: Path, limit: int, fields: Fields) -> Iterator[_Record]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    position, size, gaps = 0, 0, set[str]()
    try:
        with path.open("rb") as file:  # pyarrow would take a name for a URI
            table = pq.ParquetFile(file)
            indexes = _range_indexes(table, fields)
            for batch in table.iter_batches(batch_size=64):
                size += batch.nbytes
                if size > limit:
                    raise too_large(f"{path}, unpacked,", limit)
                for record in batch.to_pylist(maps_as_pydicts="strict"):
                    cells = {name: index[position] for name, index in indexes.items()}
                    cells |= {name: _without_gaps(value, gaps) for name, value in record.items()}
                    position += 1
                    yield _Record(f"{path}, row {position}", cells.items())
    except (OSError, KeyError, ValueError, pa.ArrowException) as error:
        raise InputError(f"cannot read {path} as Parquet: {error}") from None
    if gaps:
        notice(f"{path}: null keys such as {min(gaps)!r} are left out; store data as JSON text to keep them.")


def _range_indexes(table: Any, fields: Fields) -> dict[str, range]:
    """pandas stores an index of evenly spaced integers as three numbers in the metadata, with no column."""
    indexes = {}
    for index in (table.schema_arrow.pandas_metadata or {}).get("index_columns", []):
        if isinstance(index, dict) and _column_name(index["name"]) in chain(*fields.values()):
            indexes[index["name"]] = range(index["start"], index["stop"], index["step"])
            if len(indexes[index["name"]]) != table.metadata.num_rows:
                raise ValueError(f"the index {index['name']} no longer fits its rows; save it as a column")
    return indexes


def _without_gaps(value: Any, gaps: set[str]) -> Any:
    """Parquet gives each row's struct the keys of every other row, as nulls; pandas writes NaN for none."""
    if isinstance(value, dict):
        gaps.update(str(key) for key, part in value.items() if part is None)
        return {key: _without_gaps(part, gaps) for key, part in value.items() if part is not None}
    if isinstance(value, list):
        return [_without_gaps(part, gaps) for part in value]
    return None if value != value else value


_READERS = {
    ".xlsx": _workbook_records,
    ".xlsm": _workbook_records,
    ".parquet": _parquet_records,
    ".pq": _parquet_records,
}
