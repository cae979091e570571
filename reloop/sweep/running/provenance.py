"""The record of one command: what it ran with, and what it really spent."""

import platform
import secrets
from datetime import UTC, datetime
from importlib.metadata import version
from typing import Any

from reloop import sandbox
from reloop.sandbox.packages import installed
from reloop.sandbox.settings import SandboxSettings
from reloop.sweep.planning.fingerprint import prompts_digest
from reloop.sweep.planning.grid import Grid

_PACKAGES = ("reloop", "ray", "anthropic", "openai", "pyarrow")


def new_run_id() -> str:
    """Sorts by time."""
    return f"{datetime.now(UTC):%Y%m%dT%H%M%SZ}-{secrets.token_hex(4)}"


def run_record(run_id: str, grid: Grid, settings: SandboxSettings) -> dict[str, Any]:
    return {
        "id": run_id,
        "ended": False,
        "config": {**grid.config.resolved, "out": grid.out},
        "models": grid.identities,
        "benchmark_sha256": {name: benchmark.sha256 for name, benchmark in grid.benchmarks.items()},
        "prompts_digest": prompts_digest(),
        "python": platform.python_version(),
        "packages": {name: version(name) for name in _PACKAGES} | installed(),
        "sandbox": {
            "kind": settings.kind,
            **sandbox.identity(settings),
            "versions": sandbox.versions(settings),
        },
    }
