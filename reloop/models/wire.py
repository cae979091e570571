"""Turning what an SDK raises, or a body that is not a whole reply, into an `ApiError`."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import Any

from reloop.models.api import ApiError


@contextmanager
def sdk_faults(sdk: ModuleType) -> Iterator[None]:
    """Both SDKs give their errors the same names."""
    try:
        yield
    except sdk.APIStatusError as error:
        retry_after = error.response.headers.get("retry-after", "")
        raise ApiError(_explanation(error.body), error.status_code, retry_after) from None
    except sdk.APIConnectionError as error:
        raise ApiError(f"the connection failed ({error.__cause__ or error})") from None


@contextmanager
def whole_reply(body: bytes) -> Iterator[Any]:
    """The body as JSON. Anything that the block cannot find in it means that it is not a reply."""
    try:
        yield json.loads(body)
    except (ValueError, LookupError, TypeError, AttributeError):
        raise ApiError("the reply was cut short, or is not a chat reply") from None


def _explanation(body: object) -> str:
    error = body.get("error", body) if isinstance(body, dict) else body
    if not isinstance(error, dict) or "message" not in error:
        return str(error or "no explanation")
    names = dict.fromkeys(str(error[field]) for field in ("type", "code") if error.get(field))
    return f"{error['message']} ({', '.join(names)})" if names else str(error["message"])
