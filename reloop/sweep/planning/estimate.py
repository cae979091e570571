"""A guess at the tokens that some work will take, for a dry run. docs/sweeps.md gives its basis."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from reloop.models.settings import ModelSettings
from reloop.sweep.planning.grid import Grid, Work

_CHARACTERS_PER_TOKEN = 3.5
_INSTRUCTIONS = 400
_SHORT_REPLY = 300
_PROGRAM_REPLY = 1300
_PROGRAM_REPLY_WITH_DATA = 3000
_THINKING_FACTOR = 5
_REGENERATIONS = 0.5
_REPAIRS = 0.5


@dataclass
class ExpectedUsage:
    calls: float = 0.0
    input_tokens: float = 0.0
    output_tokens: float = 0.0


@dataclass(frozen=True)
class _Call:
    """Equal for the calls that the cache makes once."""

    model: ModelSettings
    name: tuple[object, ...]
    times: float
    prompt: float
    reply: float


def estimate(grid: Grid, work: Sequence[Work]) -> dict[ModelSettings, ExpectedUsage]:
    """By the model that answers. A replay spends nothing, and replies already cached are not known."""
    totals: dict[ModelSettings, ExpectedUsage] = defaultdict(ExpectedUsage)
    counted = set()
    for one in work:
        for call in _calls(one, grid.verifier(one.point) or one.point.model):
            key = call, one.point.model.name, one.point.benchmark.name, one.item.problem.id, one.repeat
            if call.model.provider not in ("replay", "agent") and key not in counted:
                counted.add(key)
                reply = call.reply * (_THINKING_FACTOR if call.model.vllm.thinking else 1)
                total = totals[call.model]
                total.calls += call.times
                total.input_tokens += call.times * call.prompt
                total.output_tokens += call.times * min(reply, call.model.max_tokens)
    return totals


def _calls(work: Work, verifier: ModelSettings) -> Iterator[_Call]:
    problem, method, model = work.item.problem, work.point.method, work.point.model
    data = json.dumps(problem.data) if problem.data else ""
    prompt = _INSTRUCTIONS + (len(problem.text) + len(data)) / _CHARACTERS_PER_TOKEN
    program = _PROGRAM_REPLY_WITH_DATA if data else _PROGRAM_REPLY
    style = "direct" if method.generation == "native" and not method.template else method.generation
    draws = style, method.temperature
    if style == "structured" and not data:
        yield _Call(model, ("extract",), 1, prompt, _SHORT_REPLY)
    yield _Call(model, ("generate", *draws), method.samples, prompt, program)
    if method.regenerations:
        yield _Call(model, ("regenerate", *draws), _REGENERATIONS * method.samples, prompt + program, program)
    if method.l2 == "cross":
        yield _Call(verifier, ("second",), 1, prompt, program / 2)
        yield _Call(verifier, ("checker", style), 1 + _REPAIRS / 2, prompt, program / 2)
    if method.l2 != "none":
        for stage, wanted in (("constraints", method.cpt), ("objective", method.opt)):
            if wanted and method.l2 != "cross":
                yield _Call(verifier, (stage, style), 1, prompt, _SHORT_REPLY)
        if method.repairs:
            yield _Call(model, ("repair", work.point.ablation), _REPAIRS, prompt + program, program)
