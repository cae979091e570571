"""A share with its 95% interval, where observations come in clusters that tend to agree."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from math import hypot, sqrt

Z = 1.959963984540054
"""The 97.5th percentile of the standard normal distribution."""

Tally = tuple[float, float]
"""One cluster: the sum of its observations, and how many it has."""


@dataclass(frozen=True)
class Rate:
    count: int
    total: int
    low: float
    high: float

    @property
    def share(self) -> float:
        return self.count / self.total


@dataclass(frozen=True)
class Estimate:
    """A share that is no simple count."""

    share: float
    low: float
    high: float


def rate(observations: Iterable[tuple[Hashable, bool]]) -> Rate | None:
    """Wilson's interval at the effective sample size, from (cluster, hit) pairs. None if there are none."""
    clusters = tallies(observations)
    if not clusters:
        return None
    count, total = (round(sum(column)) for column in zip(*clusters, strict=True))
    low, high = _wilson(count / total, total / _design_effect(clusters))
    return Rate(count, total, low if count else 0.0, high if count < total else 1.0)


def mean_score(scores: Sequence[tuple[Hashable, float]], samples: float) -> Estimate:
    """Like `rate`, from each problem's cluster and its score between 0 and 1, which rests on `samples`."""
    share = sum(score for _, score in scores) / len(scores)
    clusters = [(value * samples, size * samples) for value, size in tallies(scores)]
    low, high = _wilson(share, len(scores) * samples / _design_effect(clusters))
    return Estimate(share, low if share else 0.0, high if share < 1 else 1.0)


def macro_average(parts: Sequence[Estimate]) -> Estimate:
    """Of independent shares. Their margins add in squares, each side by itself (Zou and Donner's MOVER)."""
    share = sum(part.share for part in parts) / len(parts)
    below = hypot(*(part.share - part.low for part in parts)) / len(parts)
    above = hypot(*(part.high - part.share for part in parts)) / len(parts)
    return Estimate(share, share - below, share + above)


def tallies(observations: Iterable[tuple[Hashable, float]]) -> list[Tally]:
    sums: dict[Hashable, float] = defaultdict(int)
    sizes: Counter[Hashable] = Counter()
    for cluster, value in observations:
        sums[cluster] += value
        sizes[cluster] += 1
    return [(sums[cluster], size) for cluster, size in sizes.items()]


def padded_mean(clusters: list[Tally], lowest: int) -> tuple[float, float, float]:
    """Mean, its cluster-robust variance and the size, with one more cluster at each end of the scale.

    Without the two, clusters that all agree (at 0%, say) would show no variance at all.
    """
    average = sum(size for _, size in clusters) / len(clusters)
    padded = [*clusters, (lowest * average, average), (average, average)]
    total = sum(size for _, size in padded)
    mean = sum(value for value, _ in padded) / total
    return mean, sum((value - mean * size) ** 2 for value, size in padded) / total**2, total


def _design_effect(clusters: list[Tally]) -> float:
    """How many observations are worth one independent one: 1 for clusters of one."""
    mean, variance, total = padded_mean(clusters, lowest=0)
    return max(1.0, variance / (mean * (1 - mean) / total))


def _wilson(share: float, size: float) -> tuple[float, float]:
    centre = share + Z**2 / (2 * size)
    margin = Z * sqrt(share * (1 - share) / size + Z**2 / (4 * size**2))
    scale = 1 + Z**2 / size
    return (centre - margin) / scale, (centre + margin) / scale
