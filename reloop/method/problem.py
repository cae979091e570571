"""What the method is given. It never includes the reference answer."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Problem:
    id: str
    text: str
    """The statement, free of instructions about code or output."""
    data: dict[str, Any] | None = None
    """Numbers that come with the problem. Programs find them in a predefined `data`."""
    prompt: str | None = None
    """A benchmark's own complete prompt, which direct generation sends unchanged."""
    files: dict[str, str] = field(default_factory=dict)
    """What its programs may read: relative path to content in base64."""
