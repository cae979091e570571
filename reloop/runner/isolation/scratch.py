"""The working folder of one execution."""

import base64
import contextlib
import os
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from reloop.runner.job import RunnerRequest

LICENCE = "gurobi.lic"
_TEMPORARY = (Path("/tmp"), Path("/dev/shm"))
_MOUNTS = {Path(entry) for entry in [sys.base_prefix, *sys.path] if entry.startswith("/tmp/")}
"""Python and its packages may be installed under /tmp."""
_ABOVE_MOUNTS = {parent for mount in _MOUNTS for parent in mount.parents}


@contextlib.contextmanager
def scratch_folder(request: RunnerRequest) -> Iterator[Path]:
    """A new folder with the job's files. Nothing that an execution writes reaches the next."""
    root = Path(tempfile.mkdtemp(prefix="reloop-"))
    folder = root / "work"
    try:
        folder.mkdir()
        for name, content in request.job.files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(base64.b64decode(content))
        if request.licence is not None:
            (root / LICENCE).write_bytes(request.licence)
        yield folder
    finally:
        with contextlib.suppress(OSError):  # most programs write nothing
            folder.rmdir()
            root.rmdir()
        if os.getpid() == 1:  # only then are the temporary folders this sandbox's own
            for temporary in _TEMPORARY:
                _empty(temporary)
        elif root.exists():
            _remove(root)


def _empty(folder: Path) -> None:
    for entry in list(folder.iterdir()) if folder.exists() else ():
        if entry not in _MOUNTS:
            (_empty if entry in _ABOVE_MOUNTS and not entry.is_symlink() else _remove)(entry)


def _remove(entry: Path) -> None:
    # TemporaryDirectory removes even what a program has made unreadable.
    with tempfile.TemporaryDirectory(dir=entry.parent, ignore_cleanup_errors=True) as bin_:
        if not entry.is_symlink():
            entry.chmod(0o700)
        entry.rename(Path(bin_, entry.name))
