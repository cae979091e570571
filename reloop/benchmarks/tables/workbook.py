"""The cells of an Excel workbook."""

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from reloop.errors import InputError
from reloop.inputs import too_large

NumberedRows = Iterator[tuple[int, list[Any]]]
"""Rows of cells, each with its number. A cell that cannot be used holds the error that says why."""

_LONGEST_CELL = 32_767


@contextmanager
def open_sheets(path: Path, limit: int) -> Iterator[dict[str, NumberedRows]]:
    """The visible sheets, by name."""
    from openpyxl import load_workbook

    try:
        with path.open("rb") as file, warnings.catch_warnings(action="ignore"):  # about styles and macros
            archive = ZipFile(file)
            if sum(member.file_size for member in archive.infolist()) > limit:
                raise too_large(f"{path}, unpacked,", limit)
            # Libraries that write a formula cannot compute it. They store 0 or nothing, and set this.
            uncomputed = bool(re.search(rb'fullCalcOnLoad="(1|true)"', archive.read("xl/workbook.xml")))
            values = load_workbook(file, read_only=True, data_only=True)
            formulas = load_workbook(file, read_only=True)
            visible = [sheet for sheet in values.worksheets if sheet.sheet_state == "visible"]
            yield {sheet.title: _lines(sheet, formulas[sheet.title], uncomputed) for sheet in visible}
    except InputError:
        raise
    except Exception as error:  # a damaged file raises a dozen kinds, from zipfile, zlib and the XML parser
        raise InputError(f"cannot read {path} as an .xlsx workbook without a password: {error}") from None


def _lines(values: Any, formulas: Any, uncomputed: bool) -> NumberedRows:
    for sheet in (values, formulas):
        sheet.reset_dimensions()  # some writers state too small a size, which would drop rows
    for number, (cells, written) in enumerate(zip(values.rows, formulas.rows, strict=True), 1):
        yield number, [_value(*pair, uncomputed) for pair in zip(cells, written, strict=True)]


def _value(cell: Any, written: Any, uncomputed: bool) -> Any:
    value = cell.value
    if written.data_type == "f" and cell.data_type == "n" and (value is None or (uncomputed and value == 0)):
        return InputError("is a formula with no saved result; recalculate and save the workbook in Excel")
    if cell.data_type == "e":
        return None if value == "#N/A" else InputError(f"holds the error {value}")
    if isinstance(value, str) and len(value) == _LONGEST_CELL:
        return InputError(f"was cut at Excel's limit of {_LONGEST_CELL:,} characters; use JSON Lines")
    if isinstance(value, int) and re.fullmatch("00+", cell.number_format):
        return str(value).zfill(len(cell.number_format))  # the id that is shown as 007
    # Excel stores a carriage return as _x000D_, which openpyxl leaves in the text.
    return re.sub("_x000D_\n?", "\n", value) if isinstance(value, str) else value
