"""What a program is expected to contain, and what testing it showed."""

from dataclasses import dataclass
from typing import Literal

Role = Literal["capacity", "demand", "cost", "revenue", "other"]
Severity = Literal["fatal", "warning", "info", "pass", "untestable"]


@dataclass(frozen=True)
class Check:
    """A parameter that the model has to depend on."""

    path: str
    role: Role = "other"
    description: str = ""
    in_objective: bool = False
    """It governs an objective term. Costs and revenues always do."""

    @property
    def is_objective_term(self) -> bool:
        return self.in_objective or self.role in ("cost", "revenue")


@dataclass(frozen=True)
class Finding:
    severity: Severity
    kind: str
    """A short name for what was seen, such as `absent` or `infeasible`."""
    evidence: str
    path: str | None = None
    """The parameter concerned, if any."""
    lines: tuple[int, ...] = ()
    """The program's lines concerned."""
    subject: str = ""
    """The variables or constraints concerned, where no parameter is."""


def warnings(findings: tuple[Finding, ...]) -> tuple[Finding, ...]:
    return tuple(finding for finding in findings if finding.severity == "warning")
