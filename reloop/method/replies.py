"""Finds the program, or the JSON, in a model's reply."""

import json
import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from reloop.method.chat import Reply
from reloop.method.syntax import parse

MAX_NESTING = 32
_FENCE = re.compile(r"(`{3,}|~{3,})[ \t]*([\w+-]*)[^`]*")
_PYTHON = ("", "python", "python3", "py")
_IMPORT = re.compile(r"^(?:import \w|from [\w.]+ import )", re.MULTILINE)
_MOST_TRIES = 50


@dataclass(frozen=True)
class NoProgram:
    status: str
    evidence: str


def find_program(reply: Reply) -> str | NoProgram:
    if reply.finish == "context_overflow":
        return NoProgram("context_overflow", "The prompt does not fit into the model's context.")
    if reply.finish == "refusal":
        return NoProgram("refusal", "The model declined to answer.")
    answer = _answer(reply)
    if answer is None:
        return NoProgram("truncated", "The reply was cut off before it ended. Reason more briefly.")
    # Of equally complete blocks the last wins: earlier ones are drafts.
    program = max(reversed(list(_programs(answer))), key=_completeness, default="")
    if not program.strip():
        return NoProgram("no_code", "The reply holds no program.")
    return program.strip("\n") + "\n"


def find_object(reply: Reply) -> dict[str, Any] | None:
    return next((value for value in _documents(reply, "{") if isinstance(value, dict) and value), None)


def find_list(reply: Reply) -> list[Any] | None:
    """The reply's array, also where the model has wrapped it in an object."""
    for value in _documents(reply, "[{"):
        wrapped = value.values() if isinstance(value, dict) else [value]
        lists = [part for part in wrapped if isinstance(part, list)]
        return [entry for part in lists for entry in part] if lists else [value]
    return None


def _answer(reply: Reply) -> str | None:
    """What follows the thinking, or None if the reply was cut off."""
    answer = reply.text.replace("\r\n", "\n").rpartition("</think>")[2]
    return None if reply.finish != "stop" or "<think>" in answer else answer


def _programs(answer: str) -> Iterator[str]:
    tagged = [part.partition("</python>")[0] for part in answer.split("<python>")[1:]]
    for text in [re.sub("</?python>", "\n", answer), *tagged]:
        blocks = list(_blocks(text))
        for language, block in blocks:
            if language in _PYTHON and (language or _IMPORT.search(block) or ".optimize(" in block):
                yield block
        if not blocks and (bare := _unfenced(textwrap.dedent(text), whole=text in tagged)):
            yield bare


def _completeness(block: str) -> tuple[bool, bool, bool]:
    """A fragment quoted after the program must not displace it."""
    return "Model(" in block, ".optimize(" in block, bool(_IMPORT.search(block))


def _blocks(text: str) -> Iterator[tuple[str, str]]:
    """Each fenced block and its language. The last may lack its closing fence."""
    fence, language, lines = "", "", list[str]()
    for line in text.split("\n"):
        if fence and (line.strip().startswith(fence) or line.rstrip().endswith(fence)):
            last, _, reopened = line.partition(fence)
            yield language, textwrap.dedent("\n".join([*lines, last]))
            language, lines = reopened.strip().lower(), []
            fence = fence if language in _PYTHON[1:] else ""
        elif fence:
            lines.append(line)
        elif opening := _opening(line):
            fence, language, lines = opening[1], opening[2].lower(), []
    if fence:
        yield language, textwrap.dedent("\n".join(lines))


def _opening(line: str) -> re.Match[str] | None:
    start = line.find("```")
    return _FENCE.fullmatch(line[start:] if start >= 0 else line.strip())


def _unfenced(text: str, whole: bool) -> str:
    """From the first import to the last paragraph that is still Python."""
    start = _IMPORT.search(text)
    if whole or (start and parse(text)):
        return text
    if not start:
        return ""
    paragraphs = text[start.start() :].split("\n\n")
    for count in range(len(paragraphs), max(len(paragraphs) - _MOST_TRIES, 0), -1):
        code = "\n\n".join(paragraphs[:count])
        if ".optimize(" in code and parse(code):
            return code
    return text[start.start() :]


def _documents(reply: Reply, openers: str) -> Iterator[Any]:
    """JSON values, the likeliest first. A piece of a broken document is never one of them."""
    answer = _answer(reply) or ""
    blocks = [block for language, block in _blocks(answer) if language in ("", "json")]
    for text in reversed(blocks or [answer]):
        on_own_line = re.search(f"^[{re.escape(openers)}]", text, re.MULTILINE)
        first = re.search(f"[{re.escape(openers)}]", text)
        for start in filter(None, (first, on_own_line)):
            try:
                value = json.JSONDecoder(strict=False).raw_decode(text, start.start())[0]
            except (ValueError, RecursionError):
                if start == on_own_line or text[start.end() :].lstrip()[:1] in '"{[':
                    break
                continue
            if _is_shallow(value, MAX_NESTING):
                yield value
            break


def _is_shallow(value: Any, levels: int) -> bool:
    if not isinstance(value, dict | list):
        return True
    parts = value.values() if isinstance(value, dict) else value
    return levels > 0 and all(_is_shallow(part, levels - 1) for part in parts)
