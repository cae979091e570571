"""Unbiased pass@k and majority@k for one problem: each is a mean over every choice of k of its samples."""

from collections.abc import Sequence
from functools import cache
from math import comb

import numpy as np
from numpy.typing import NDArray

MOST_VOTES = 128
"""Above this k, the numbers of choices can overflow a float."""


def pass_at(k: int, samples: int, correct: int) -> float:
    """The chance that one of k is correct (Chen et al., 2021)."""
    return 1 - comb(samples - correct, k) / comb(samples, k)


def majority_at(k: int, samples: int, answers: Sequence[Sequence[bool]], abstaining: int) -> float:
    """The chance that the commonest answer among k is correct, where a tie is settled by lot.

    `answers` has a list for each distinct answer, which says of each of its samples whether it is correct.
    A sample that is in no list and does not abstain is unknown, and any choice that includes it is a miss.
    """
    wins = 0.0
    for index, hits in enumerate(answers):
        if any(hits):
            rivals = sorted(len(other) for place, other in enumerate(answers) if place != index)
            wins += _wins(len(hits), tuple(rivals), abstaining)[k] * sum(hits) / len(hits)
    return min(1.0, wins / comb(samples, k))


@cache
def _wins(size: int, rivals: tuple[int, ...], abstaining: int) -> list[float]:
    """For each k, in how many choices an answer of `size` samples wins. A tie of t counts as 1/t."""
    wins = np.zeros(MOST_VOTES + 1)
    for votes in range(1, min(size, MOST_VOTES) + 1):
        strong = [rival for rival in rivals if rival >= votes]
        harmless = abstaining + sum(rivals) - sum(strong)
        # ways[t, d]: the choices of d other samples in which t rivals tie with it, and none beats it.
        ways = np.zeros((min(len(strong), MOST_VOTES) + 1, MOST_VOTES + 1 - votes))
        ways[0] = [float(comb(harmless, drawn)) for drawn in range(ways.shape[1])]
        for rival in strong:
            ways = _with_rival(ways, rival, votes)
        ties = np.arange(1, len(ways) + 1)[:, None]
        wins[votes:] += float(comb(size, votes)) * (ways / ties).sum(axis=0)
    return [float(count) for count in wins]


def _with_rival(ways: NDArray[np.float64], rival: int, most: int) -> NDArray[np.float64]:
    after = np.zeros_like(ways)
    rows, width = ways.shape
    for drawn in range(min(most + 1, width)):
        tie = int(drawn == most)
        after[tie:, drawn:] += float(comb(rival, drawn)) * ways[: rows - tie, : width - drawn]
    return after
