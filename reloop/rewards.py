"""Reward functions to name in a trainer's config: `trl_reward` for TRL, and `compute_score` for verl."""

import functools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from reloop.errors import InfrastructureError, InputError
from reloop.runner.job import NO_OPTIMUM
from reloop.training import Grade, Grader

__all__ = ["TrlReward", "Weights", "compute_score", "trl_reward"]

Completion = str | Sequence[Mapping[str, Any]]


@dataclass(frozen=True)
class Weights:
    format: float = 0.1
    """For a program that compiles."""
    execution: float = 0.2
    """For one that solves its model, or proves that it has no optimum."""
    correctness: float = 0.7
    """For the right answer."""

    def __post_init__(self) -> None:
        for name, weight in vars(self).items():
            if not isinstance(weight, int | float) or not math.isfinite(weight):
                raise InputError(f"the weight of {name} must be a number, not {weight!r}")

    def reward(self, grade: Grade) -> float | None:
        """None for an error, and for a reply whose problem has no answer."""
        if grade.outcome in ("error", "unscored"):
            return None
        return float(sum(getattr(self, name) * earned for name, earned in _parts(grade).items()))


def _parts(grade: Grade) -> dict[str, float]:
    """A shortcut earns nothing for running, and nothing for its answer."""
    ran = (grade.objective is not None or grade.status in NO_OPTIMUM) and grade.shortcut is None
    return {
        "format": float(grade.has_program and grade.outcome != "error"),
        "execution": float(ran),
        "correctness": float(ran and grade.outcome == "correct"),
    }


@functools.cache
def _grader(settings: tuple[str, ...], workers: int | None, rule: str, tolerance: float | None) -> Grader:
    """One for each process. Its warm processes end with that."""
    return Grader(settings, workers=workers, rule=rule, tolerance=tolerance)


def _words(settings: Sequence[str]) -> tuple[str, ...]:
    return tuple(settings.split() if isinstance(settings, str) else settings)


class TrlReward:
    """For `GRPOTrainer(reward_funcs=...)`. It can be pickled."""

    def __init__(
        self,
        weights: Weights | None = None,
        *,
        column: str = "answer",
        settings: Sequence[str] = (),
        workers: int | None = None,
        rule: str = "reloop",
        tolerance: float | None = None,
    ) -> None:
        """`column` of the dataset holds the answers. The rest is as for `Grader`."""
        self.__name__ = "reloop"  # what TRL's logs call it
        self._weights, self._column = weights or Weights(), column
        self._options = _words(settings), workers, rule, tolerance
        _grader(*self._options)  # refuses bad settings before a model is loaded

    def __call__(
        self, prompts: object = None, completions: Sequence[Completion] = (), **columns: Any
    ) -> list[float | None]:
        if self._column not in columns:
            raise InputError(
                f"the dataset has no column {self._column!r}: name the answers with TrlReward(column=...)"
            )
        replies = [_text(completion) for completion in completions]
        grades = _grader(*self._options).grade(replies, columns[self._column])
        return [self._weights.reward(grade) for grade in grades]


def trl_reward(
    prompts: object = None, completions: Sequence[Completion] = (), **columns: Any
) -> list[float | None]:
    """`TrlReward` with its defaults."""
    return TrlReward()(prompts, completions, **columns)


def _text(completion: Completion) -> str:
    """Of a conversation, the last that the model said."""
    if isinstance(completion, str):
        return completion
    for message in reversed(completion):
        content = message.get("content")
        if message.get("role", "assistant") == "assistant" and content:
            return content if isinstance(content, str) else "".join(part.get("text", "") for part in content)
    return ""


def compute_score(
    data_source: object = None,
    solution_str: str = "",
    ground_truth: object = None,
    extra_info: object = None,
    *,
    weights: Weights | Mapping[str, float] | None = None,
    error_score: float | None = None,
    settings: Sequence[str] = (),
    workers: int | None = None,
    rule: str = "reloop",
    tolerance: float | None = None,
    **others: object,
) -> dict[str, float]:
    """For verl, which cannot skip a reply. So an error raises, unless `error_score` says what it is worth."""
    chosen = weights if isinstance(weights, Weights) else _weights(weights or {})
    (grade,) = _grader(_words(settings), workers, rule, tolerance).grade([solution_str], [ground_truth])
    if grade.outcome == "unscored":
        raise InputError(f"ground_truth is {ground_truth!r}, so there is nothing to compare with")
    reward = chosen.reward(grade)
    if reward is None:
        if error_score is None:
            advice = "To go on after such errors, set error_score in reward_kwargs."
            raise InfrastructureError(f"{grade.evidence}\n{advice}", grade.status)
        reward = float(error_score)
    flags = {"shortcut": float(grade.shortcut is not None), "error": float(grade.outcome == "error")}
    return {"score": reward, **_parts(grade), **flags}


def _weights(given: Mapping[str, float]) -> Weights:
    known = vars(Weights())
    for name in given:
        if name not in known:
            raise InputError(f"there is no weight {name!r}: choose from {', '.join(known)}")
    return Weights(**given)
