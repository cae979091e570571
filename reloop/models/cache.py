"""Identical requests are made once: in flight, within a run, and on disk from run to run."""

import asyncio
import hashlib
import json
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from reloop.errors import SetupError
from reloop.method.chat import ChatModel, Reply, Request
from reloop.models.settings import ModelSettings

FORMAT = 1


@dataclass
class Spend:
    """What a run really used. Rows are charged for cached replies too; this is not."""

    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float = 0.0
    """US dollars, for the models that have prices."""
    cached_calls: int = 0
    """Requests that an earlier or a simultaneous request answered."""


@dataclass
class _Flight:
    task: asyncio.Task[Reply]
    callers: int = 0


class ReplyCache:
    """One file a reply, under `folder`. With no folder, replies are kept until the run ends."""

    def __init__(self, folder: Path | None) -> None:
        self.spent = Spend()
        self._folder = folder
        self._memory: dict[str, Reply] = {}
        self._in_flight: dict[str, _Flight] = {}

    def around(self, settings: ModelSettings, model: ChatModel) -> ChatModel:
        return _Cached(self, settings, model)

    def knows(self, settings: ModelSettings) -> bool:
        """Whether any reply of this model is on disk."""
        return self._folder is not None and any((self._folder / _shelf(settings)).glob("*.json"))

    async def complete(self, settings: ModelSettings, model: ChatModel, request: Request) -> Reply:
        key = _key(settings, request)
        if key in self._in_flight:
            reply = await self._join(key)
        elif (stored := self._read(key)) is not None:
            reply = stored
        else:
            self._in_flight[key] = _Flight(asyncio.create_task(self._fetch(key, settings, model, request)))
            return await self._join(key)
        self.spent.cached_calls += 1
        return reply

    async def aclose(self) -> None:
        tasks = [flight.task for flight in self._in_flight.values()]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    async def _join(self, key: str) -> Reply:
        """A request goes on for as long as any caller waits for it."""
        flight = self._in_flight[key]
        flight.callers += 1
        try:
            return await asyncio.shield(flight.task)
        finally:
            flight.callers -= 1
            if not flight.callers:
                del self._in_flight[key]
                flight.task.cancel()

    async def _fetch(self, key: str, settings: ModelSettings, model: ChatModel, request: Request) -> Reply:
        self._check_writable()
        reply = await model.complete(request)
        self.spent.calls += 1
        self.spent.input_tokens += reply.input_tokens
        self.spent.output_tokens += reply.output_tokens
        self.spent.cost += settings.prices.cost(reply.input_tokens, reply.output_tokens) or 0.0
        # A server's context can grow while its address stays, and asking again is free.
        if self._folder is None or (settings.is_api and reply.finish == "context_overflow"):
            self._memory[key] = reply
            return reply
        # If another process stored a reply meanwhile, both use that one, as a rerun would.
        return self._read(key) or _write(self._folder / key, reply)

    def _read(self, key: str) -> Reply | None:
        if self._folder is None or key in self._memory:
            return self._memory.get(key)
        path = self._folder / key
        try:
            entry = json.loads(path.read_bytes())
            if entry["format"] > FORMAT:
                raise SetupError(
                    f"{path} was written by a newer ReLoop (format {entry['format']}). "
                    "Upgrade, or pass cache=FOLDER."
                )
            return Reply(**entry["reply"])
        except (OSError, ValueError, LookupError, TypeError):
            return None  # Absent or damaged: the next reply replaces it.

    def _check_writable(self) -> None:
        """Find out before paying for a reply that it could not be kept."""
        if self._folder is not None:
            with _writing(self._folder):
                self._folder.mkdir(parents=True, exist_ok=True)
                with tempfile.TemporaryFile(dir=self._folder) as probe:
                    probe.write(b" ")


@dataclass(frozen=True)
class _Cached:
    cache: ReplyCache
    settings: ModelSettings
    model: ChatModel

    async def complete(self, request: Request) -> Reply:
        return await self.cache.complete(self.settings, self.model, request)


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def _shelf(settings: ModelSettings) -> str:
    """One folder a model, whatever its temperature, which a request may override."""
    return _digest(replace(settings, temperature=0.0).identity())[:32]


def _key(settings: ModelSettings, request: Request) -> str:
    temperature = settings.sampling(request.temperature).get("temperature")
    messages = [(message.role, message.content) for message in request.messages]
    return f"{_shelf(settings)}/{_digest([messages, temperature, request.sample, request.repeat])}.json"


def _write(path: Path, reply: Reply) -> Reply:
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    with _writing(path.parent.parent):
        path.parent.mkdir(exist_ok=True)
        try:
            partial.write_text(json.dumps({"format": FORMAT, "reply": asdict(reply)}))
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    return reply


@contextmanager
def _writing(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise SetupError(
            f"Cannot keep replies in {folder}: {error.strerror}. Mend that, or pass cache=FOLDER."
        ) from None
