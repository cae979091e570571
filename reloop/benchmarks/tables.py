"""Rows with named columns, from JSON Lines, JSON, CSV or Parquet."""

import csv
import io
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from reloop.errors import InputError
from reloop.inputs import MAX_ROWS, parse_records, read_text, too_large
from reloop.terminal import notice

_DELIMITERS = ",;\t|"
_HEADER_WITHIN = 30


@dataclass(frozen=True)
class TableRow:
    where: str
    """The file and the line, for messages."""
    cells: dict[str, Any]
    """By column name, in lower case with underscores. An empty cell is None."""
    delimiter: str | None = None

    def first(self, *columns: str) -> Any:
        return next((self.cells[name] for name in columns if self.cells.get(name) is not None), None)


def read_table(path: str | Path, limit: int, columns: Collection[str]) -> list[TableRow]:
    """`columns` are the names that the caller knows, by which a CSV file's header is found."""
    suffix = Path(path).suffix.lower()
    if suffix in (".xlsx", ".xls", ".ods", ".numbers"):
        raise InputError(f"{path} is a workbook; save the sheet as CSV UTF-8")
    if suffix in (".parquet", ".pq"):
        rows = _parquet_rows(path, limit, columns)
    else:
        text = read_text(path, limit)
        looks_like_json = re.match(r"\s*(\{|\[\s*[{\]])", text)
        if looks_like_json or suffix in (".json", ".jsonl", ".ndjson"):
            rows = _json_rows(text, path, columns)
        else:
            rows = _csv_rows(text, path, columns)
    table = list(islice(rows, MAX_ROWS + 1))
    if len(table) > MAX_ROWS:
        raise InputError(f"{path} has more than the limit of {MAX_ROWS:,} rows")
    return table


def _column_name(heading: str) -> str:
    return re.sub(r"[\s-]+", "_", heading.strip().lower())


def _cells(pairs: Iterable[tuple[str, Any]], where: str, columns: Collection[str]) -> dict[str, Any]:
    cells: dict[str, Any] = {}
    for heading, value in pairs:
        name = _column_name(heading)
        if name in cells and name in columns:
            raise InputError(f"{where}: {name} appears twice; keep one")
        if name:
            cells[name] = None if isinstance(value, str) and not value.strip() else value
    return cells


def _json_rows(text: str, path: str | Path, columns: Collection[str]) -> Iterator[TableRow]:
    for line, fields in parse_records(text, str(path)):
        where = f"{path}, line {line}"
        if len(fields) == 1 and isinstance(next(iter(fields.values())), list):
            raise InputError(
                f"{where}: the list is inside {min(fields)!r}; the file must hold the list alone"
            )
        yield TableRow(where, _cells(fields.items(), where, columns))


def _csv_rows(text: str, path: str | Path, columns: Collection[str]) -> Iterator[TableRow]:
    if not text.strip():
        return
    if text.lstrip().startswith("```"):
        raise InputError(f"{path}: remove the Markdown fence around the rows")
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    delimiter, start = _find_header(text, path, columns)
    lines = _csv_lines(text, path, delimiter)
    _, header = next(islice(lines, start, None))
    while not header[-1].strip():  # or the second half of an unquoted 1,234 could vanish under it
        header = header[:-1]
    for line, values in lines:
        where = f"{path}, line {line}"
        if any(value.strip() for value in values[len(header) :]):
            raise InputError(
                f"{where}: {len(values)} cells under {len(header)} headings; "
                f"put double quotes around a cell that contains {delimiter!r}"
            )
        if any(value.strip() for value in values):
            yield TableRow(where, _cells(zip(header, values, strict=False), where, columns), delimiter)


def _csv_lines(
    text: str, path: str | Path, delimiter: str, strict: bool = True
) -> Iterator[tuple[int, Sequence[str]]]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=strict)
    line = 1
    try:
        for values in reader:
            yield line, values
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{path}, line {line}: a double quote is not closed, or is not doubled in its cell ({error})"
        ) from None


def _find_header(text: str, path: str | Path, columns: Collection[str]) -> tuple[str, int]:
    """The separator and the row that show the most known column names, so a title is passed over."""
    best, found = 0, None
    for delimiter in _DELIMITERS:
        with suppress(InputError):
            lines = _csv_lines(text, path, delimiter, strict=False)
            for index, (_, values) in enumerate(islice(lines, _HEADER_WITHIN)):
                known = len({_column_name(value) for value in values} & set(columns))
                if known > best:
                    best, found = known, (delimiter, index)
    if found is None:
        raise InputError(f"{path} is neither JSON nor CSV with a header row that names {', '.join(columns)}")
    return found


def _parquet_rows(path: str | Path, limit: int, columns: Collection[str]) -> Iterator[TableRow]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    number, size, gaps = 0, 0, set[str]()
    try:
        # An open file, because pyarrow would take a name for a URI.
        with Path(path).open("rb") as file:
            for batch in pq.ParquetFile(file).iter_batches(batch_size=64):
                if (size := size + batch.nbytes) > limit:
                    raise too_large(f"{path}, unpacked,", limit)
                for fields in batch.to_pylist(maps_as_pydicts="strict"):
                    number += 1
                    where = f"{path}, row {number}"
                    pairs = ((name, _without_gaps(value, gaps)) for name, value in fields.items())
                    yield TableRow(where, _cells(pairs, where, columns))
    except (OSError, KeyError, ValueError, pa.ArrowException) as error:
        raise InputError(f"cannot read {path} as Parquet: {error}") from None
    if gaps:
        notice(f"{path}: null keys such as {min(gaps)!r} are left out; store data as JSON text to keep them.")


def _without_gaps(value: Any, gaps: set[str]) -> Any:
    """Parquet gives each row's struct the keys of every other row, as nulls; pandas writes NaN for none."""
    if isinstance(value, dict):
        gaps.update(str(key) for key, part in value.items() if part is None)
        return {key: _without_gaps(part, gaps) for key, part in value.items() if part is not None}
    if isinstance(value, list):
        return [_without_gaps(part, gaps) for part in value]
    return None if value != value else value
