"""The runner's source, which goes into every sandbox."""

import hashlib
from pathlib import Path

RUNNER = Path(__file__).parent.parent / "runner"


def runner_files() -> dict[str, bytes]:
    return {path.relative_to(RUNNER).as_posix(): path.read_bytes() for path in sorted(RUNNER.rglob("*.py"))}


def runner_digest() -> str:
    return hashlib.sha256(repr(runner_files()).encode()).hexdigest()[:16]
