"""What the commands that need no sweep import."""

import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from bench.measurement import CannotMeasure, Measurement, Size, Stopwatch, ready

_HEAVY = ("ray", "pandas", "anthropic", "openai", "docker")
_SCRIPT = """
import gurobipy as gp
needed, price = 7, 3
m = gp.Model()
m.addConstr(m.addVar(obj=price) >= needed)
m.optimize()
"""


def light_commands(size: Size) -> Iterator[Measurement]:
    ready("bubblewrap")
    repeats = 1 if size.small else 5
    heavy = _seconds(["-c", f"import {', '.join(_HEAVY)}"], repeats)
    with tempfile.TemporaryDirectory() as folder:
        script = Path(folder, "script.py")
        script.write_text(_SCRIPT)
        no_engine = {"DOCKER_HOST": f"unix://{folder}/absent.sock"}
        for work, arguments in (
            ("`reloop --help`", ["-m", "reloop", "--help"]),
            ("`reloop verify` of a small script, no Docker engine", ["-m", "reloop", "verify", str(script)]),
        ):
            modules = re.findall(r"(?m)\|\s*([\w.]+)$", _python(["-X", "importtime", *arguments], no_engine))
            found = [name for name in _HEAVY if name in modules]
            times = f"{_seconds(arguments, repeats, no_engine):.2f} s", f"{heavy:.2f} s"
            result = f"imports {', '.join(found) or 'none of them'}"
            yield Measurement(f"{work}; baseline importing Ray, pandas and the SDKs", *times, result)


def _seconds(arguments: list[str], repeats: int, variables: dict[str, str] | None = None) -> float:
    watch = Stopwatch()
    with watch.running():
        for _ in range(repeats):
            _python(arguments, variables or {})
    return watch.seconds / repeats


def _python(arguments: list[str], variables: dict[str, str]) -> str:
    done = subprocess.run(
        [sys.executable, *arguments], env=os.environ | variables, capture_output=True, text=True
    )
    if done.returncode:
        raise CannotMeasure(f"python {' '.join(arguments)} failed: {done.stderr[-1000:]}")
    return done.stderr
