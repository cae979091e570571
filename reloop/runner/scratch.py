"""The working folder of one execution."""

import base64
import contextlib
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

LICENCE = "gurobi.lic"


@contextlib.contextmanager
def scratch_folder(job: dict[str, Any]) -> Iterator[Path]:
    """A new folder with the job's files. Nothing that an execution writes reaches the next."""
    root = Path(tempfile.mkdtemp(prefix="reloop-"))
    folder = root / "work"
    try:
        folder.mkdir()
        for name, content in job["files"].items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(base64.b64decode(content))
        if job["licence"] is not None:
            (root / LICENCE).write_bytes(base64.b64decode(job["licence"]))
        yield folder
    finally:
        with contextlib.suppress(OSError):  # most programs write nothing
            folder.rmdir()
            root.rmdir()
        # Only for process 1 is the whole temporary folder this sandbox's own.
        for entry in list(root.parent.iterdir()) if os.getpid() == 1 else [root]:
            if os.path.lexists(entry):
                _remove(entry)


def _remove(entry: Path) -> None:
    # TemporaryDirectory removes even what a program has made unreadable.
    with tempfile.TemporaryDirectory(dir=entry.parent, ignore_cleanup_errors=True) as bin_:
        if not entry.is_symlink():
            entry.chmod(0o700)
        entry.rename(Path(bin_, entry.name))
