"""Tables for programs and spreadsheets: JSON and CSV, with numbers unrounded."""

import csv
import io
import json
import math
from collections.abc import Sequence
from itertools import chain
from typing import Any

from reloop.report.table import LIMITED, REPLAY, Table, Value, one_line

FORMAT_VERSION = 1


def to_json(tables: Sequence[Table], notes: Sequence[str], rule: str) -> str:
    described = [
        {**_place(table), "title": table.title, "notes": table.footnotes, "rows": _records(table)}
        for table in tables
    ]
    document = {"format_version": FORMAT_VERSION, "rule": rule, "notes": list(notes), "tables": described}
    return json.dumps(document, indent=2, allow_nan=False) + "\n"


def to_csv(tables: Sequence[Table], rule: str) -> str:
    """One sheet: the `table` column says which table a line is from."""
    lines = []
    for table in tables:
        lines += [_flatten({**_place(table), "rule": rule, **record}) for record in _records(table)]
    sheet = io.StringIO()
    writer = csv.writer(sheet, lineterminator="\n")
    header = list(dict.fromkeys(chain(*lines)))
    writer.writerow(map(_spreadsheet_safe, header))
    writer.writerows([_spreadsheet_safe(line.get(key)) for key in header] for line in lines)
    return sheet.getvalue()


def _place(table: Table) -> dict[str, Any]:
    return {"table": table.name, "benchmark": table.benchmark, "benchmark_sha256": table.sha256}


def _records(table: Table) -> list[dict[str, Any]]:
    keys = [column.key for column in table.columns]
    return [{**dict(zip(keys, map(_data, row), strict=True)), **_marks(row)} for row in table.grid]


def _data(value: Value) -> Any:
    if isinstance(value.data, float) and not math.isfinite(value.data):
        return value.text  # JSON has no such number
    if isinstance(value.data, dict) and {LIMITED, REPLAY} & set(value.marks):
        return {**value.data, **_marks([value])}
    return value.data


def _marks(values: list[Value]) -> dict[str, bool]:
    marks = "".join(value.marks for value in values)
    return {"limited": LIMITED in marks, "replay": REPLAY in marks}


def _flatten(record: dict[str, Any]) -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, data in record.items():
        if isinstance(data, dict):
            flat |= {f"{key}_{part}": value for part, value in data.items()}
        elif data is not None:
            flat[key] = data
    return flat


def _spreadsheet_safe(data: Any) -> Any:
    """A spreadsheet runs text that starts like a formula, unless an apostrophe comes first."""
    if not isinstance(data, str):
        return data
    words = one_line(data)
    return f"'{words}" if words.startswith(("=", "+", "-", "@")) else words
