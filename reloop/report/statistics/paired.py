"""Two runs over the same problems: how far apart they are, and whether chance explains it."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from math import sqrt

import numpy as np

from reloop.report.statistics.rates import Z, padded_mean, tallies


@dataclass(frozen=True)
class PairedDifference:
    pairs: int
    corrected: int
    regressed: int
    low: float
    high: float
    p: float

    @property
    def share(self) -> float:
        return (self.corrected - self.regressed) / self.pairs


def difference(pairs: Sequence[tuple[Hashable, bool, bool]]) -> PairedDifference | None:
    """Compare (cluster, correct before, correct after) triples. None if there are none.

    For clusters of one, the interval is Bonett and Price's and the test is McNemar's exact one.
    """
    changes = [(cluster, after - before) for cluster, before, after in pairs]
    if not changes:
        return None
    clusters = tallies(changes)
    mean, variance, _ = padded_mean(clusters, lowest=-1)
    margin = Z * sqrt(variance)
    return PairedDifference(
        pairs=len(changes),
        corrected=sum(change > 0 for _, change in changes),
        regressed=sum(change < 0 for _, change in changes),
        low=max(-1.0, mean - margin),
        high=min(1.0, mean + margin),
        p=_sign_flip([round(net) for net, _ in clusters if net]),
    )


def _sign_flip(nets: list[int]) -> float:
    """The share of all ways to swap the two runs, cluster by cluster, that leave a gap this large."""
    whole = sum(map(abs, nets))
    gains = np.zeros(whole + 1)  # the chance that the clusters which favour the second run sum to each index
    gains[0] = 1.0
    for net in map(abs, nets):
        gains = (gains + np.roll(gains, net)) / 2
    gaps = np.abs(2 * np.arange(whole + 1) - whole)
    return min(1.0, float(gains[gaps >= abs(sum(nets))].sum()))


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's adjustment for making all of these tests at once."""
    adjusted = [0.0] * len(p_values)
    floor = 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        floor = adjusted[index] = min(1.0, max(floor, (len(p_values) - rank) * p_values[index]))
    return adjusted
