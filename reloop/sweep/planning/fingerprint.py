"""What decides a row. A stored row is reused only while all of it stays the same."""

import hashlib
import json
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from reloop import method
from reloop.method.problem import Problem


class Fingerprint(NamedTuple):
    """Three hashes, so that a row can be checked against a run that shares only its benchmark or model."""

    problem: str
    model: str
    settings: str

    def __str__(self) -> str:
        return "-".join(self)

    @classmethod
    def parse(cls, text: str) -> "Fingerprint":
        problem, _, rest = text.partition("-")
        model, _, settings = rest.partition("-")
        return cls(problem, model, settings)


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def problem_digest(problem: Problem) -> str:
    # The order of the data's keys reaches prompts and programs, so it counts.
    return digest([problem.text, json.dumps(problem.data), problem.prompt])


@cache
def method_digest() -> str:
    """Someone who edits the verifier and runs again must not be shown the old one's rows."""
    return digest([path.read_text("utf-8") for path in sorted(Path(method.__path__[0]).rglob("*.py"))])


def differences(stored: Any, asked: Any, path: str = "") -> Iterator[str]:
    """Each setting that differs, in words."""
    if isinstance(stored, dict) and isinstance(asked, dict):
        for key in sorted(stored.keys() | asked.keys()):
            yield from differences(stored.get(key), asked.get(key), f"{path}.{key}" if path else key)
    elif stored != asked:
        yield f"{path} was {_short(stored)} and is now {_short(asked)}"


def _short(value: Any) -> str:
    text = json.dumps(value)
    return text if len(text) <= 70 else f"{text[:67]}..."
