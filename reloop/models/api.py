"""What the two APIs share: which faults clear, which stop a run, and the one layer of retries.

The SDKs' own retries are off. They cannot see a reply that ends early under status 200, they wait
out a spent quota, and their timeout never ends a response that trickles.
"""

import asyncio
import random
import re
import time
from dataclasses import replace
from typing import Protocol

from reloop.errors import InfrastructureError, SetupError
from reloop.inputs import MAX_REPLY, too_large
from reloop.method.chat import Reply, Request
from reloop.models.keys import key_advice
from reloop.models.settings import ModelSettings
from reloop.models.text import well_formed

_FIRST_WAIT = 0.5
_LONGEST_BACKOFF = 30.0
_LONGEST_RETRY_AFTER = 120.0

_OVERFLOW = re.compile(
    r"context_length_exceeded|maximum context length|maximum model length|(prompt|input) is too long"
    r"|exceeds? (the )?(available |model's )?context|input token count.*exceeds",
    re.IGNORECASE,
)
_BAD_KEY = re.compile(r"invalid.api.key|api.key.not.valid|incorrect.api.key", re.IGNORECASE)
_NO_QUOTA = re.compile(
    r"insufficient.(quota|balance)|credit balance|billing_(error|hard_limit)", re.IGNORECASE
)
_NO_MODEL = re.compile(
    r"model.not.(found|exist)|not a valid model|(invalid|unknown).model|supported API model names",
    re.IGNORECASE,
)


class ApiError(Exception):
    """One try failed. `status` is the HTTP status, or None where no whole reply arrived."""

    def __init__(self, text: str, status: int | None = None, retry_after: str = "") -> None:
        super().__init__(text)
        self.status = status
        self.retry_after = float(retry_after) if re.fullmatch(r"\d+(\.\d+)?", retry_after) else None

    @property
    def overflow(self) -> bool:
        return self.status in (400, 413, 422) and bool(_OVERFLOW.search(str(self)))

    @property
    def may_clear(self) -> bool:
        soon = (self.retry_after or 0) <= _LONGEST_RETRY_AFTER
        return soon and (self.status in (None, 408, 409, 429) or (self.status or 0) >= 500)


class Api(Protocol):
    async def ask(self, request: Request) -> Reply:
        """Try once, and raise `ApiError` on failure."""
        ...

    async def aclose(self) -> None: ...


class ApiModel:
    def __init__(self, settings: ModelSettings, api: Api, key: str | None) -> None:
        self._settings = settings
        self._api = api
        self._key = key
        self._slots = asyncio.Semaphore(settings.concurrency)
        self._replies = 0
        self._refusal: str | None = None

    async def complete(self, request: Request) -> Reply:
        failures = 0
        # The slot is kept while waiting, so that a server under strain gets fewer requests.
        async with self._slots:
            replies_seen = self._replies
            while self._refusal is None:
                try:
                    return await self._try(request)
                except ApiError as fault:
                    if fault.overflow:
                        return Reply("", "context_overflow")
                    if advice := self._advice(fault):
                        self._refusal = f"{self._describe(fault)} {advice}"
                        break
                    # A rate limit that lets other requests through is a queue, not an outage.
                    failures += fault.status != 429 or self._replies == replies_seen
                    replies_seen = self._replies
                    if not fault.may_clear or failures > self._settings.retries:
                        raise InfrastructureError(self._describe(fault), "api_error") from None
                    await asyncio.sleep(_wait(fault, failures))
        raise SetupError(self._refusal)

    async def aclose(self) -> None:
        await self._api.aclose()

    async def _try(self, request: Request) -> Reply:
        started = time.monotonic()
        try:
            async with asyncio.timeout(self._settings.timeout):
                reply = await self._api.ask(request)
        except TimeoutError:
            raise ApiError(f"no reply within {self._settings.timeout:g} s") from None
        if len(reply.text) > MAX_REPLY:
            raise InfrastructureError(str(too_large("The reply", MAX_REPLY)), "api_error")
        self._replies += 1
        return replace(reply, text=well_formed(reply.text), seconds=time.monotonic() - started)

    def _advice(self, fault: ApiError) -> str | None:
        """What the user must do, if every request would fail as this one did."""
        status, text = fault.status, str(fault)
        if status is None or status >= 500:
            return None
        if status == 402 or _NO_QUOTA.search(text):
            return "The account has no credit or quota left."
        if status in (401, 403) or _BAD_KEY.search(text):
            return f"The API key was not accepted. {key_advice(self._settings, self._key is not None)}"
        if status < 400 or status in (404, 405) or _NO_MODEL.search(text):
            return f"Check the model's id ({self._settings.id}) and model.base_url."
        return None

    def _describe(self, fault: ApiError) -> str:
        text = str(fault)
        if self._key:
            # Servers quote a key that they reject, whole or with its middle starred out.
            text = re.sub(r"[\w-]*\*{3,}[\w-]*", "[key]", text.replace(self._key, "[key]")[:2000])
        status = f"answered {fault.status}" if fault.status else "failed"
        summary = " ".join(well_formed(text).split())[:400].rstrip(".")
        return f"{self._settings.name}: {self._settings.endpoint} {status}: {summary}."


def _wait(fault: ApiError, failures: int) -> float:
    if fault.retry_after is not None:
        return fault.retry_after
    return min(_FIRST_WAIT * 2.0 ** min(failures - 1, 10), _LONGEST_BACKOFF) * random.uniform(0.75, 1)
