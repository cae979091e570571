"""The records of a Parquet file."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from reloop.benchmarks.tables.rows import Fields, RawRow, column_name
from reloop.errors import InputError
from reloop.inputs import too_large
from reloop.terminal import notice


def parquet_records(path: Path, limit: int, fields: Fields) -> Iterator[RawRow]:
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
                    yield RawRow(f"{path}, row {position}", cells.items())
    except (OSError, KeyError, ValueError, pa.ArrowException) as error:
        raise InputError(f"cannot read {path} as Parquet: {error}") from None
    if gaps:
        notice(f"{path}: null keys such as {min(gaps)!r} are left out; store data as JSON text to keep them.")


def _range_indexes(table: Any, fields: Fields) -> dict[str, range]:
    """pandas stores an index of evenly spaced integers as three numbers in the metadata, with no column."""
    indexes = {}
    for index in (table.schema_arrow.pandas_metadata or {}).get("index_columns", []):
        if isinstance(index, dict) and column_name(index["name"]) in chain(*fields.values()):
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
