"""OpenAI's chat completions, as OpenAI, DeepSeek, vLLM's server and others speak them."""

import re
from typing import Any
from urllib.parse import urlsplit

import openai

from reloop.method.chat import Finish, Reply, Request
from reloop.models.api import ApiError
from reloop.models.keys import NO_KEY
from reloop.models.settings import ModelSettings
from reloop.models.wire import sdk_faults, whole_reply

_FINISHES: dict[str, Finish] = {
    "stop": "stop",
    "eos": "stop",
    "eos_token": "stop",
    "stop_sequence": "stop",
    "length": "length",
    "model_length": "length",
    "content_filter": "refusal",
}
_BLAMES_THE_LIMIT = re.compile(r"max_tokens|in the completion|requested \d+ output tokens")


class OpenAiApi:
    def __init__(self, settings: ModelSettings, key: str | None) -> None:
        self._settings = settings
        self._client = openai.AsyncOpenAI(
            api_key=key or NO_KEY,
            base_url=settings.endpoint,
            max_retries=0,
            timeout=None,
            http_client=openai.DefaultAsyncHttpxClient(follow_redirects=False),
        )
        # OpenAI's newer models refuse the older name, and compatible servers may know no other.
        own = urlsplit(settings.endpoint).hostname == "api.openai.com"
        self._limit = "max_completion_tokens" if own else "max_tokens"

    async def ask(self, request: Request) -> Reply:
        limit = self._limit
        try:
            return await self._ask(request, {limit: self._settings.max_tokens})
        except ApiError as fault:
            if fault.overflow and _BLAMES_THE_LIMIT.search(str(fault)):
                # The prompt alone may fit. With no limit, the reply gets what is left of the context.
                return await self._ask(request, {})
            if limit == "max_tokens" and "'max_completion_tokens' instead" in str(fault):
                self._limit = "max_completion_tokens"
                return await self.ask(request)
            raise

    async def aclose(self) -> None:
        await self._client.close()

    async def _ask(self, request: Request, limit: dict[str, int]) -> Reply:
        settings = self._settings
        messages: list[Any] = [vars(message) for message in request.messages]
        with sdk_faults(openai):
            response = await self._client.chat.completions.with_raw_response.create(
                model=settings.id,
                messages=messages,
                extra_body={**limit, **settings.sampling(request.temperature), **settings.extra_body},
            )
        with whole_reply(response.content) as completion:
            return _reply(completion)


def _reply(completion: dict[str, Any]) -> Reply:
    choice = completion["choices"][0]
    if (reason := choice.get("finish_reason")) not in _FINISHES:
        raise ApiError(f"the reply was cut short (finish reason: {reason})")
    message, usage = choice["message"], completion.get("usage") or {}
    # Reasoning, in a field or a part of its own, holds drafts. Only the content is the answer.
    content = message.get("content") or ""
    if not isinstance(content, str):
        content = "".join(part["text"] for part in content if part["type"] == "text")
    refusal = message.get("refusal")
    return Reply(
        content or str(refusal or ""),
        "refusal" if refusal else _FINISHES[reason],
        int(usage.get("prompt_tokens") or 0),
        int(usage.get("completion_tokens") or 0),
    )
