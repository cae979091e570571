"""Identical jobs run once: while one is in flight, and for as long as there is room to remember it."""

import hashlib
import pickle
from collections import OrderedDict
from collections.abc import Awaitable, Callable
from typing import Generic, TypeVar

from reloop.models.sharing import InFlight
from reloop.runner.job import Job

T = TypeVar("T")

_REMEMBERED_BYTES = 128 * 2**20


class SharedJobs(Generic[T]):
    """A fault reaches those who wait for the job, and is not remembered."""

    def __init__(self, run: Callable[[Job], Awaitable[T]], room: int = _REMEMBERED_BYTES) -> None:
        self._run = run
        self._room = room
        # Pickled, so that their size is known and no two items hold the same objects.
        self._results: OrderedDict[str, bytes] = OrderedDict()
        self.in_flight: InFlight[bytes] = InFlight()

    async def run(self, job: Job) -> T:
        key = hashlib.sha256(ascii(job).encode()).hexdigest()
        if pickled := self._results.get(key):
            self._results.move_to_end(key)
        else:
            pickled = await self.in_flight.join(key, lambda: self._first_run(key, job))
        result: T = pickle.loads(pickled)
        return result

    async def _first_run(self, key: str, job: Job) -> bytes:
        pickled = self._results[key] = pickle.dumps(await self._run(job))
        self._room -= len(pickled)
        while self._room < 0:
            self._room += len(self._results.popitem(last=False)[1])
        return pickled
