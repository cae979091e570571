"""Helpers that several suites share."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent


def missing(reason):
    """A missing part skips a test on a laptop and fails it in CI."""
    if os.environ.get("CI") == "true":
        pytest.fail(reason)
    pytest.skip(reason)


def public_data(relative):
    """A public benchmark or reply file, which the project does not ship."""
    folder = os.environ.get("RELOOP_TEST_DATA")
    if not folder or not (Path(folder) / relative).exists():
        missing(f"RELOOP_TEST_DATA does not name a folder that holds {relative}")
    return (Path(folder) / relative).resolve()


def reloop(*arguments, env=None, cwd=None, timeout=600):
    """Run the real command line."""
    return subprocess.run(
        [sys.executable, "-m", "reloop", *map(str, arguments)],
        env={**os.environ, "COLUMNS": "200", **(env or {})},
        cwd=cwd,
        timeout=timeout,
        capture_output=True,
        text=True,
    )
