"""Labels as people and spreadsheets write them."""

import math
import re
from collections.abc import Iterable
from decimal import Decimal

_CURRENCY = re.compile("[$\u20ac\u00a3\u00a5]")
# 1,234 and 1.234: one mark before exactly three digits may be a decimal mark or a separator.
_EITHER = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")


def decimal_mark(values: Iterable[object], default: str | None) -> str | None:
    """The mark that a file's unambiguous numbers use; None if they leave it in doubt."""
    marks = set()
    for text in (_bare(value) for value in values if isinstance(value, str)):
        readings = [mark for mark in ".," if _read(text, mark) is not None]
        if "," in text and len(readings) == 2:
            default = None
        elif len(readings) == 1:
            marks.add(readings[0])
    if not marks:
        return default
    return marks.pop() if len(marks) == 1 else None


def to_number(value: object, mark: str | None) -> float:
    """Raises ValueError, with a message that follows the name of the field."""
    number = None
    if isinstance(value, int | float | Decimal) and not isinstance(value, bool):
        number = float(str(value))
    elif isinstance(value, str):
        text = _bare(value)
        if not _EITHER.fullmatch(text):
            number = next((found for m in ".," if (found := _read(text, m)) is not None), None)
        elif mark:
            number = _read(text, mark)
        else:
            whole, fraction = re.split("[.,]", text)
            raise ValueError(f"{value!r} is ambiguous; write {whole}{fraction} or {whole}.{fraction}0")
    if number is None or not math.isfinite(number):
        raise ValueError(f"{value!r:.60} is not a number")
    return number


def _bare(text: str) -> str:
    text = _CURRENCY.sub("", text, count=1).replace("\u2212", "-").strip()
    if text.startswith("(") and text.endswith(")") and "," not in text.replace(",", "", "." in text):
        return "-" + text[1:-1].strip()  # an accountant's minus; "(3,4)" could be a point
    return re.sub(r"^([+-])\s+", r"\1", text)


def _read(text: str, mark: str) -> float | None:
    other = "," if mark == "." else "."
    grouped = rf"[1-9]\d{{0,2}}(?:[{other}\s'\u2019]\d{{3}})+"
    found = re.fullmatch(rf"([+-]?)({grouped}|\d*)(?:[{mark}](\d*))?([eE][+-]?\d+)?", text)
    if not found or not (found[2] or found[3]):
        return None
    whole = re.sub(r"\D", "", found[2])
    return float(f"{found[1]}{whole}.{found[3] or 0}{found[4] or ''}")
