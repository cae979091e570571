"""Labels as people and spreadsheets write them."""

import math
import re
from collections.abc import Iterable
from decimal import Decimal

from reloop.errors import InputError


class NumberReader:
    """Reads one file's numbers. 1,234 and 1.234 each have two readings, which the others may settle."""

    def __init__(self, values: Iterable[object], semicolons: bool) -> None:
        # Spreadsheets separate cells with semicolons where the comma is the decimal mark.
        self._semicolons = semicolons
        self._marks: set[str] = set()
        self.inferred: list[str] = []
        """The numbers whose reading came from other rows, for the user to check."""
        for value in values:
            readings = _readings(value) if isinstance(value, str) else {}
            if len(readings) == 1:
                self._marks.update(readings)

    def read(self, field: str, value: object) -> float:
        is_numeric = isinstance(value, str | int | float | Decimal)
        readings = _readings(str(value)) if is_numeric else {}
        if not readings:
            raise InputError(f"{field} {value!r:.60} is not a number")
        if not isinstance(value, str) or len(set(readings.values())) == 1:
            return readings["." if "." in readings else ","]
        if "." in value and not self._semicolons:
            if "," not in self._marks:
                return readings["."]
        elif len(self._marks) == 1:
            number = readings[min(self._marks)]
            self.inferred.append(f"{value!r} as {number:g}")
            return number
        small, large = sorted(readings.values(), key=abs)
        cause = "another row has a decimal comma, so " if "," in self._marks else ""
        raise InputError(f"{cause}{field} {value!r} is ambiguous; write {large:.0f} or {small:.4f}")


def _readings(text: str) -> dict[str, float]:
    """The number that `text` is with each decimal mark that it can be read with."""
    text = re.sub("[$\u20ac\u00a3\u00a5]", "", text, count=1).replace("\u2212", "-").strip()
    most_commas = 1 if "." in text else 0
    if text.startswith("(") and text.endswith(")") and text.count(",") <= most_commas:
        text = "-" + text[1:-1]  # an accountant's minus; "(3,4)" could be a point
    readings = {}
    for mark, separator in (".,", ",."):
        grouped = rf"[1-9]\d{{0,2}}(?:[{separator}\s'\u2019]\d{{3}})+"
        found = re.fullmatch(rf"([+-]?)\s*({grouped}|\d*)(?:[{mark}](\d*))?([eE][+-]?\d+)?", text)
        if not found or not (found[2] or found[3]) or (found[4] and separator in found[2]):
            continue
        whole = re.sub(r"\D", "", found[2])
        number = float(f"{found[1]}{whole}.{found[3] or 0}{found[4] or ''}")
        if math.isfinite(number):
            readings[mark] = number
    return readings
