"""The files that a problem brings for its program to read."""

import base64
import re
from collections.abc import Sequence
from fnmatch import fnmatch
from pathlib import Path, PurePosixPath

from reloop.benchmarks.tables import TableRow
from reloop.benchmarks.tables.folders import inside
from reloop.errors import InputError
from reloop.inputs import MAX_BENCHMARK, MAX_DATA, is_file, parse_json, too_large
from reloop.terminal import notice

_DATA_FILES = ("*.csv", "*.tsv", "*.xlsx", "*.parquet", "*.dat", "data.*", "data/*", "files/*")
_MAY_HOLD_A_LABEL = re.compile(r"(^|[^a-z])(answer|solution|ground.?truth|label|optim(um|al))s?([^a-z]|$)")
_EXPECTED = re.compile(r"(en_)?(question|description|problem|prompt|answer|ground_truth)\b")
"""Files that nobody would expect a program to see, so that leaving them out is not worth a notice."""


class Attachments:
    def __init__(self, source: Path, patterns: Sequence[str] = (), answer: str = "") -> None:
        """`answer` is the user's path for that field. In a problem's folder, it starts with a file's name."""
        self.source = source
        self._root = source if source.is_dir() else source.parent
        self._patterns = patterns
        self._answer_file = answer.partition(".")[0]
        self._contents: dict[Path, str] = {}
        self._size = 0
        self._withheld: set[str] = set()

    def of(self, row: TableRow, statement: str) -> dict[str, str]:
        """By the path that the program opens, the content in base64."""
        folder = self.source / row.key if self.source.is_dir() and row.key else None
        listed = row.values.get("files")
        if isinstance(listed, str):
            is_json = listed.lstrip().startswith(("[", "{"))
            listed = parse_json(listed, "files") if is_json else re.split(r"\s*[;,\n]\s*", listed.strip())
        if listed is None:
            listed = self._found_in(folder, statement) if folder else []
        if isinstance(listed, dict) and all(isinstance(text, str) for text in listed.values()):
            files = {
                _relative(name): _encoded(text.encode(errors="replace")) for name, text in listed.items()
            }
        elif isinstance(listed, list) and all(isinstance(name, str) for name in listed):
            files = {_relative(name): self._read((folder or self._root) / _relative(name)) for name in listed}
        else:
            raise InputError('files must list paths, as ["demand.csv"] does, or give each name its text')
        if sum(map(len, files.values())) * 3 // 4 > MAX_DATA:
            raise too_large("the sum of the problem's files", MAX_DATA)
        return files

    def announce_withheld(self) -> None:
        if self._withheld:
            notice(
                f"{self.source}: programs will not see {', '.join(sorted(self._withheld)[:8])}. "
                "To choose their files, pass benchmark.files=PATTERN,PATTERN."
            )

    def _found_in(self, folder: Path, statement: str) -> list[str]:
        """A problem's folder also holds its answer, so a file needs a reason to be passed on."""
        names = []
        for file in sorted(folder.rglob("*")):
            name = file.relative_to(folder).as_posix()
            if not file.is_file() or re.search(r"(^|/)(\.|__)", name):
                continue
            if self._is_for_the_program(name, statement):
                names.append(name)
            elif not self._patterns and not _EXPECTED.match(name.lower()):
                self._withheld.add(name)
        return names

    def _is_for_the_program(self, name: str, statement: str) -> bool:
        if self._patterns:
            return any(fnmatch(name, pattern) for pattern in self._patterns)
        if _MAY_HOLD_A_LABEL.search(name.lower()) or name.lower().partition(".")[0] == self._answer_file:
            return False
        is_named = re.search(rf"(?<![\w.]){re.escape(PurePosixPath(name).name)}(?!\w)", statement)
        return bool(is_named) or any(fnmatch(name.lower(), pattern) for pattern in _DATA_FILES)

    def _read(self, file: Path) -> str:
        if file not in self._contents:
            if not is_file(file):
                raise InputError(f"there is no file {file}")
            if file.resolve() == self.source.resolve():
                raise InputError(f"{file} holds the answers, so a program may not read it")
            size = inside(self._root, file).stat().st_size
            self._size += size
            if size > MAX_DATA:
                raise too_large(file, MAX_DATA)
            if self._size > MAX_BENCHMARK:
                raise too_large("the sum of all problems' files", MAX_BENCHMARK)
            self._contents[file] = _encoded(file.read_bytes())
        return self._contents[file]


def _relative(name: str) -> str:
    path = PurePosixPath(name.strip().replace("\\", "/"))
    if path.is_absolute() or ".." in path.parts or not path.parts or "\0" in name:
        raise InputError(f"the file {name!r:.80} must have a relative path without `..`")
    return str(path)


def _encoded(content: bytes) -> str:
    return base64.b64encode(content).decode()
