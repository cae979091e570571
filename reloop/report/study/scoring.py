"""Scoring stored answers again, with no model call or solve."""

from dataclasses import dataclass, replace

from reloop.benchmarks.scoring import RULES, Score, score
from reloop.errors import InputError
from reloop.store.row import Row


@dataclass(frozen=True)
class ScoringRule:
    name: str = "reloop"
    tolerance: float | None = None
    """Replaces every label's own."""

    @property
    def is_own(self) -> bool:
        """It is the rule that the sweep scored by."""
        return self == ScoringRule()

    def __str__(self) -> str:
        return self.name if self.tolerance is None else f"{self.tolerance:g}"

    def score(self, row: Row, status: str | None, objective: float | None) -> Score:
        """Score one of a row's answers, which need not be its last."""
        return score(status or "", objective, row.label, rule=self.name, tolerance=self.tolerance)

    def rescore(self, row: Row) -> Row:
        if self.is_own:
            return row
        outcome = "error" if row.outcome == "error" else self.score(row, row.status, row.objective)
        # The second tier and the prompt's own reading belong to the benchmark's tolerances.
        return replace(row, outcome=outcome, loose_outcome=None, matches_prompt=None)


def parse_rule(words: str) -> ScoringRule:
    """A rule's name, or a relative tolerance such as `1e-4` or `1%`."""
    words = words.strip().lower()
    if words in RULES:
        return ScoringRule(words)
    try:
        tolerance = float(words.removesuffix("%")) / (100 if words.endswith("%") else 1)
    except ValueError:
        tolerance = 0.0
    if not 0 < tolerance < 1:
        raise InputError(
            f"--rule takes one of {', '.join(RULES)}, or a relative tolerance between 0 and 1 "
            f"such as 1e-4 or 5%, not {words!r}"
        )
    return ScoringRule(tolerance=tolerance)
