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
    with tempfile.TemporaryDirectory(prefix="reloop-", ignore_cleanup_errors=True) as root:
        folder = Path(root, "work")
        folder.mkdir()
        for name, content in job["files"].items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(base64.b64decode(content))
        if job["licence"] is not None:
            Path(root, LICENCE).write_bytes(base64.b64decode(job["licence"]))
        yield folder
    if os.getpid() == 1:  # only then is the whole temporary folder this sandbox's own
        _empty(Path(tempfile.gettempdir()))


def _empty(folder: Path) -> None:
    # TemporaryDirectory removes even what a program has made unreadable.
    with tempfile.TemporaryDirectory(dir=folder, ignore_cleanup_errors=True) as bin_:
        for entry in folder.iterdir():
            if str(entry) != bin_:
                if not entry.is_symlink():
                    entry.chmod(0o700)
                entry.rename(Path(bin_, entry.name))
