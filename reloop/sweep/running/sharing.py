"""Identical jobs run once: while one is in flight, and for as long as there is room to remember it."""

import asyncio
import hashlib
import pickle
from collections import OrderedDict
from collections.abc import Awaitable, Callable
from typing import Generic, TypeVar

from reloop.method.execution import Job

T = TypeVar("T")

_REMEMBERED_BYTES = 128 * 2**20


class SharedJobs(Generic[T]):
    """A fault reaches those who wait for the job, and is not remembered."""

    def __init__(self, run: Callable[[Job], Awaitable[T]], room: int = _REMEMBERED_BYTES) -> None:
        self._run = run
        self._room = room
        # Pickled, so that their size is known and no two items hold the same objects.
        self._results: OrderedDict[bytes, bytes] = OrderedDict()
        self._in_flight: dict[bytes, asyncio.Task[bytes]] = {}

    async def run(self, job: Job) -> T:
        key = hashlib.sha256(ascii(job).encode()).digest()
        if pickled := self._results.get(key):
            self._results.move_to_end(key)
        else:
            if key not in self._in_flight:
                task = self._in_flight[key] = asyncio.create_task(self._first_run(key, job))
                task.add_done_callback(lambda done: done.cancelled() or done.exception())  # Nobody may wait.
            pickled = await asyncio.shield(self._in_flight[key])
        result: T = pickle.loads(pickled)
        return result

    async def aclose(self) -> None:
        tasks = list(self._in_flight.values())
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    async def _first_run(self, key: bytes, job: Job) -> bytes:
        try:
            pickled = self._results[key] = pickle.dumps(await self._run(job))
        finally:
            del self._in_flight[key]
        self._room -= len(pickled)
        while self._room < 0:
            self._room += len(self._results.popitem(last=False)[1])
        return pickled
