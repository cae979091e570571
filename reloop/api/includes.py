"""Gathers a script's own data files and modules for the sandbox."""

import base64
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from reloop.errors import InputError
from reloop.inputs import MAX_DATA, too_large

MAX_FILES = 2000


def read_includes(paths: Sequence[str | Path], home: Path) -> dict[str, str]:
    """What lies in the script's folder `home` keeps its place. Anything else goes beside the script."""
    found: dict[str, Path] = {}
    size = 0
    for path in paths:
        for name, file in _placed(Path(path), home):
            if name in found and not found[name].samefile(file):
                raise InputError(f"{found[name]} and {file} would both be {name} in the sandbox")
            size += 0 if name in found else file.stat().st_size
            found[name] = file
            if size > MAX_DATA:
                raise too_large("what is included", MAX_DATA)
            if len(found) > MAX_FILES:
                raise InputError(f"more than the limit of {MAX_FILES} files are included")
    return {name: base64.b64encode(file.read_bytes()).decode() for name, file in found.items()}


def _placed(path: Path, home: Path) -> Iterator[tuple[str, Path]]:
    if not path.exists() and (home / path).exists():
        path = home / path
    if not (path.is_file() or path.is_dir()):
        raise InputError(f"cannot include {path}: there is no such file or folder")
    path, home = (Path(os.path.normpath(each.absolute())) for each in (path, home))
    root = home if path.is_relative_to(home) else path.parent
    for file in _files(path) if path.is_dir() else [path]:
        yield file.relative_to(root).as_posix(), file


def _files(folder: Path) -> Iterator[Path]:
    """Hidden files, such as `.env`, often hold keys, and a link may lead anywhere."""
    for entry in sorted(folder.iterdir()):
        if entry.name.startswith(".") or entry.name == "__pycache__" or entry.is_symlink():
            continue
        if entry.is_dir():
            yield from _files(entry)
        elif entry.is_file():
            yield entry
