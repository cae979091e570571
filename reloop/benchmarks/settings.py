"""Where a benchmark's problems come from."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class BenchmarkSettings:
    name: str
    """What results call it."""
    kind: Literal["file", "demo", "retail", "retail_schema"] = "file"
    """All but `file` are bundled."""
    file: str | None = None
    """A path or, beside `sha256`, the name to look for in RELOOP_DATA_DIR and the cache."""
    url: str | None = None
    """Where to download the file."""
    sha256: str | None = None
    """Pins the edition: a file with another hash is never used."""
    tolerance: float | None = None
    """Replaces the relative tolerance of every label."""

    def __post_init__(self) -> None:
        if (self.kind == "file") != bool(self.file):
            raise ValueError("give either a file of problems or a bundled kind")
        if self.url and not self.sha256:
            raise ValueError("url needs sha256, so that the edition is known")
        if self.tolerance is not None and not 0 < self.tolerance < 1:
            raise ValueError("tolerance must lie between 0 and 1")
