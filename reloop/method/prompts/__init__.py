"""The prompts, which are the text files beside this one."""

import hashlib
from functools import cache
from importlib.resources import files
from string import Template


@cache
def _texts() -> dict[str, str]:
    found = sorted((file for file in files(__name__).iterdir() if file.name.endswith(".txt")), key=str)
    return {file.name.removesuffix(".txt"): file.read_text(encoding="utf-8").strip() for file in found}


def render(name: str, **parts: object) -> str:
    return Template(_texts()[name]).substitute(parts)


def digest() -> str:
    """Changes whenever a prompt does."""
    return hashlib.sha256(repr(_texts()).encode()).hexdigest()
