"""Which of a program's solves is its answer, and what it printed as its objective."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

from reloop.runner.job import rounds_to

_NUMBER = r"(?P<whole>\d{1,3}(?:[,_]\d{3})+|\d+|(?=\.\d))(?:\.(?P<part>\d*))?(?:[eE](?P<power>[-+]?\d{1,3}))?"
_ANY_NUMBER = re.compile(rf"(?<![\w.])(?P<sign>-?){_NUMBER}")
_VALUE = rf"(?:np\.\w+\()?[$€£¥]?(?P<sign>[-+]?)[$€£¥]?{_NUMBER}\)?"
_OBJECTIVE_LINE = re.compile(
    rf"^[ \t]*(?P<word>objective)[ \t]*[:=][ \t]*{_VALUE}[ \t\r]*$", re.MULTILINE | re.IGNORECASE
)
_WHAT_IF = re.compile(
    r"\b(what.?if|sensitivity|scenario|if|extra|additional|more|less|fewer|relax(ed|ation)|alternative"
    r"|instead|compar\w+|without|increased?|decreased?|raised?|reduced?|shadow)\b|^\W*with\b",
    re.MULTILINE | re.IGNORECASE,
)
_INTERIM = re.compile(r"\b(iteration|round|stage|phase|step|pass|bound|relax\w*|lp)\b", re.IGNORECASE)


class Printed(NamedTuple):
    value: float
    step: float
    """What its last digit is worth."""
    position: int

    def shows(self, objective: float | None) -> bool:
        return objective is not None and rounds_to(objective, self.value, max(self.step, 1e-9))


class SolveRecord(NamedTuple):
    objective: float | None
    position: int
    """How much the program had printed before it."""
    softened: bool = False
    """Its constraints had been softened, as `feasRelax` does."""


def printed_objective(output: str) -> Printed | None:
    """From the last `objective:` line. One that is spelt as the prompts ask outranks `Objective:`."""
    lines = list(_OBJECTIVE_LINE.finditer(output))
    exact = [line for line in lines if line["word"] == "objective"]
    if not lines:
        return None
    printed = _printed((exact or lines)[-1])
    return printed if math.isfinite(printed.value) else None


def counted(solves: Sequence[SolveRecord], output: str) -> int:
    """The position of the last solve that is not a side calculation."""
    real = [index for index, solve in enumerate(solves) if not solve.softened] or range(len(solves))
    solved = [index for index in real if solves[index].objective is not None]
    printed = printed_objective(output) if len(real) > 1 else None
    before = [index for index in solved if printed and solves[index].position <= printed.position]
    if printed and before:
        shown = [index for index in before if printed.shows(solves[index].objective)]
        return (shown or before)[-1]
    return _before_what_ifs(solves, real, output)


def _before_what_ifs(solves: Sequence[SolveRecord], real: Sequence[int], output: str) -> int:
    """A what-if follows a solve whose objective was printed, and has no solution or says what it is."""
    chosen, reported_to = real[0], None
    ends = [*(solve.position for solve in solves[1:]), len(output)]
    is_series = len(real) > 2 and all(_has_its_own_line(output[solves[i].position : ends[i]]) for i in real)
    for index in real:
        solve, end = solves[index], ends[index]
        report = _report(solve, output, end)
        said = output[reported_to : report[1] if report else end]
        is_aside = solve.objective is None or _WHAT_IF.search(said) or (is_series and not report)
        if (reported_to is not None and is_aside) or (is_series and solve.objective is None):
            continue
        is_final = report and not _INTERIM.search(output[report[0] : report[1]])
        chosen, reported_to = index, report[1] if report and is_final else None
    return chosen


def _has_its_own_line(said: str) -> bool:
    """As each point of an efficient frontier has, unlike the steps towards one answer."""
    return bool(said.strip()) and not _INTERIM.search(said.strip().rpartition("\n")[2])


def _report(solve: SolveRecord, output: str, end: int) -> tuple[int, int] | None:
    """The span of the first line that shows the solve's objective."""
    for match in _ANY_NUMBER.finditer(output, solve.position, end):
        if _printed(match).shows(solve.objective):
            line_end = output.find("\n", match.end(), end)
            return output.rfind("\n", 0, match.start()) + 1, end if line_end < 0 else line_end
    return None


def _printed(match: re.Match[str]) -> Printed:
    part, power = match["part"] or "", int(match["power"] or 0)
    value = float(f"{match['sign']}0{re.sub('[,_]', '', match['whole'])}.{part}0e{power}")
    return Printed(value, float(f"1e{power - len(part)}"), match.start())
