"""Finished pieces of work, kept in the results folder so that none is done twice."""

import asyncio
import hashlib
import json
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import TypeVar

from pydantic import TypeAdapter

from reloop.parallel import slots
from reloop.runner.job import Executions, Job
from reloop.sandbox import LocalSandbox, select
from reloop.sandbox.settings import SandboxSettings
from reloop.store import formats
from reloop.store.explained import FOLDER
from reloop.store.location import Location

T = TypeVar("T")


@cache
def source_digest(*parts: str) -> str:
    """Of this package's files or folders. What an earlier version of them found is found again."""
    digest = hashlib.sha256()
    for part in parts:
        place = Path(__file__).parent / part
        for path in sorted(place.glob("*.py")) if place.is_dir() else [place]:
            digest.update(path.read_bytes())
    return digest.hexdigest()


async def kept(location: Location, kind: type[T], inputs: object, work: Callable[[], Awaitable[T]]) -> T:
    """What `work` gave for these inputs before, or gives now. If it raises, nothing is kept."""
    digest = hashlib.sha256(json.dumps([kind.__name__, inputs], default=str).encode()).hexdigest()
    name = f"{FOLDER}/work/{digest[:24]}.json"
    if content := location.read(name):
        with suppress(ValueError, KeyError, TypeError):  # what is damaged is done again
            return TypeAdapter(kind).validate_python(json.loads(content)["result"])
    result = await work()
    location.write(name, formats.encode(result=result))
    return result


@dataclass
class Sandboxes:
    """One for each core. The first job chooses their kind, so a call with nothing to do needs none."""

    settings: SandboxSettings
    _chosen: LocalSandbox | None = None
    _cores: asyncio.Semaphore = field(init=False)

    def __post_init__(self) -> None:
        self._cores = asyncio.Semaphore(self.count)

    @property
    def count(self) -> int:
        return slots(self.settings.threads)

    async def run(self, job: Job) -> Executions:
        library = "gurobipy" if "gurobipy" in job.code else "pulp"  # other programs need no licence
        self._chosen = self._chosen or LocalSandbox(select(self.settings, library=library))
        async with self._cores:
            return await self._chosen.run(job)
