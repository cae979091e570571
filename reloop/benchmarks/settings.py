"""Where a benchmark's problems come from."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class BenchmarkSettings:
    name: str
    """What results call it."""
    kind: Literal["file", "demo", "retail", "retailopt190"] = "file"
    """`demo` and `retail` are bundled; `retailopt190` is a file whose prompts hold their data."""
    file: str | None = None
    """A path or, beside `sha256`, the name to look for in RELOOP_DATA_DIR and the cache."""
    url: str | None = None
    """Where to download the file."""
    sha256: str | None = None
    """Pins the edition: a file with another hash is never used."""
    tolerance: float | None = None
    """Replaces the relative tolerance of every label."""

    def __post_init__(self) -> None:
        if self.kind in ("file", "retailopt190") and not self.file:
            raise ValueError("file must name the file of problems")
        if self.url and not self.sha256:
            raise ValueError("url needs sha256, so that the edition is known")
        if self.tolerance is not None and not 0 < self.tolerance < 1:
            raise ValueError("tolerance must lie between 0 and 1")
