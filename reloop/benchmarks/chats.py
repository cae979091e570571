"""Chat messages, as training sets and APIs store them."""

from typing import Any

from reloop.errors import InputError

_ROLES = {"human": "user", "gpt": "assistant", "model": "assistant"}
"""ShareGPT's and Gemini's names."""


def role_of(message: Any) -> str | None:
    role = message.get("role") or message.get("from") if isinstance(message, dict) else None
    return _ROLES.get(role.lower(), role.lower()) if isinstance(role, str) else None


def is_chat(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(map(role_of, value))


def last_turn(chat: Any, role: str) -> str | None:
    """Earlier turns are worked examples or earlier tries."""
    for message in reversed(chat):
        if role_of(message) == role:
            return content_of(message)
    return None


def content_of(message: dict[str, Any]) -> str | None:
    names = [name for name in ("content", "value", "text", "parts") if name in message]
    if not names and "tool_calls" not in message:
        raise InputError(f"a message has no content; it has {', '.join(message)[:200]}")
    content = message[names[0]] if names else None
    if content is None or isinstance(content, str):
        return content
    if not isinstance(content, list):
        raise InputError(f"a message's content must be text, not {content!r:.60}")
    # Parts without text are thinking, images or tool calls.
    parts = [part.get("text") if isinstance(part, dict) else part for part in content]
    return "".join(part for part in parts if isinstance(part, str))
