"""A folder for each problem. Each file in it is a column, named without its extension."""

import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from reloop.benchmarks.tables.rows import Fields, RawRow, column_name
from reloop.errors import InputError
from reloop.inputs import parse_json, read_text, too_large

_TEXT = ("", ".txt", ".md", ".json")


def folder_records(path: Path, limit: int, fields: Fields) -> Iterator[RawRow]:
    folders = [entry for entry in visible(path) if entry.is_dir()]
    if not folders:
        raise InputError(
            f"{path} has no folders in it. Give a file of problems, or a folder for each problem"
        )
    wanted = {column_name(name.partition(".")[0]) for name in chain(*fields.values())}
    size = 0
    for folder in folders:
        cells = []
        for file in visible(folder):
            if not file.is_file() or file.suffix.lower() not in _TEXT:
                continue
            if column_name(file.stem) not in wanted:
                cells.append((file.stem, file.name))  # so that a message can list it
                continue
            size += file.stat().st_size
            if size > limit:
                raise too_large(path, limit)
            content = _content(inside(path, file), limit)
            if file.stem.lower() == "data" and not isinstance(content, dict):
                continue  # It cannot be the predefined `data`, and is a file for the program.
            # A path may name the file with its extension, or without.
            cells.append((file.stem, content))
            if file.suffix:
                cells.append((file.name, content))
        yield RawRow(str(folder), cells, key=folder.name)


def visible(folder: Path) -> list[Path]:
    """In the order that a person would list them: 2 before 10."""
    entries = [entry for entry in folder.iterdir() if not entry.name.startswith((".", "__"))]
    return sorted(entries, key=lambda entry: re.sub(r"\d+", lambda digits: digits[0].zfill(20), entry.name))


def inside(root: Path, file: Path) -> Path:
    """Someone else's benchmark must not send the user's other files to a model or a sandbox."""
    if not file.resolve().is_relative_to(root.resolve()):
        raise InputError(f"{file} leads outside {root.resolve()}; copy the file into that folder")
    return file


def _content(file: Path, limit: int) -> Any:
    text = read_text(file, limit)
    return parse_json(text, str(file)) if file.suffix.lower() == ".json" else text.strip()
