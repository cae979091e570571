"""A file of problems, as items. No row is skipped: a bad one is named."""

from pathlib import Path
from typing import Any

from reloop.benchmarks.items import Item, Label
from reloop.benchmarks.numbers import NumberReader
from reloop.benchmarks.scoring import NO_OPTIMUM_VALUES
from reloop.benchmarks.tables import Fields, TableRow, read_table
from reloop.errors import InputError
from reloop.inputs import MAX_BENCHMARK, MAX_PROBLEM, check_data, parse_json
from reloop.method.problem import Problem
from reloop.terminal import notice

FIELDS: Fields = {
    "question": ("en_question", "question", "prompt"),
    "answer": ("en_answer", "answer"),
    "id": ("scenario_id", "id"),
    **{name: (name,) for name in ("prompt", "data", "family", "archetype")},
    **{name: (name,) for name in ("bound", "tolerance", "loose_tolerance")},
}

_NO_OPTIMUM = ("no best solution", "no optimum", "infeasible", "unbounded")
_NO_VALUE = ("n/a", "na", "#n/a", "nan", "null", "none", "-")
_MAX_NAME = 200
_ERRORS_SHOWN = 10


def read_items(path: str | Path, fields: Fields = FIELDS) -> tuple[Item, ...]:
    rows = read_table(path, MAX_BENCHMARK, fields)
    if not rows:
        raise InputError(f"{path} holds no problems")
    written = [row.values.get("answer") for row in rows] + [row.values.get("bound") for row in rows]
    numbers = NumberReader(written, semicolons=rows[0].delimiter == ";")
    items, errors, places = [], [], dict[str, str]()
    for position, row in enumerate(rows):
        try:
            problem = _problem(row, position)
            if problem.id in places:
                raise InputError(f"the id {problem.id!r} is also that of {places[problem.id]}")
            places[problem.id] = row.where
            items.append(Item(problem, _label(row, numbers), _name(row, "family"), _name(row, "archetype")))
        except InputError as error:
            errors.append(f"{row.where}: {error}")
    if errors:
        more = [f"and {len(errors) - _ERRORS_SHOWN} more rows"] if len(errors) > _ERRORS_SHOWN else []
        raise InputError("\n".join(errors[:_ERRORS_SHOWN] + more))
    if numbers.inferred:
        notice(
            f"{path}: {len(numbers.inferred)} of the numbers could be read in two ways, and follow the "
            f"decimal mark of the others: {', '.join(numbers.inferred[:3])}."
        )
    unscored = [item.problem.id for item in items if item.label.value is None and not item.label.no_optimum]
    if unscored:
        notice(
            f"{len(unscored)} of {len(items)} problems have no answer or en_answer and will be unscored "
            f"(the first: {places[unscored[0]]})."
        )
    return tuple(items)


def _problem(row: TableRow, position: int) -> Problem:
    text, prompt = (_text(field, row.values.get(field), MAX_PROBLEM) for field in ("question", "prompt"))
    if text is None:
        filled = ", ".join(name for name, value in row.cells.items() if value is not None)
        raise InputError(f"no question, en_question or prompt; the row has {filled[:200] or 'no values'}")
    data = _data(row.values.get("data"))
    return Problem(_name(row, "id") or str(position), text, data, prompt=None if prompt == text else prompt)


def _text(field: str, value: object, limit: int) -> str | None:
    if value is None:
        return None
    if not isinstance(value, str):
        raise InputError(f"the {field} must be text, not {value!r:.60}")
    try:
        if len(value.encode()) > limit:
            raise InputError(f"the {field} is larger than the limit of {limit:,} bytes")
    except UnicodeEncodeError as error:
        raise InputError(f"{value[error.start]!a} is half of a character; remove it") from None
    return value


def _name(row: TableRow, field: str) -> str | None:
    value = row.values.get(field)
    if isinstance(value, float) and value.is_integer():
        value = int(value)  # pandas turns a column of integers with a gap into floats
    if not isinstance(value, dict | list | bool | bytes | None):
        value = str(value).strip()
    return _text(field, value, _MAX_NAME)


def _data(value: Any) -> dict[str, Any] | None:
    if _is_blank(value):
        return None
    if isinstance(value, str):
        value = parse_json(value, "data")
    if not isinstance(value, dict):
        raise InputError('data must be a JSON object, such as {"capacity": 100}')
    check_data(value, "data")
    return value or None


def _is_blank(value: object) -> bool:
    return value is None or (isinstance(value, str) and value.strip().lower() in _NO_VALUE)


def _label(row: TableRow, numbers: NumberReader) -> Label:
    def number(field: str) -> float | None:
        value = row.values.get(field)
        return None if _is_blank(value) else numbers.read(f"the {field}", value)

    words = " ".join(str(row.values.get("answer")).lower().split()).rstrip(".")
    value = NO_OPTIMUM_VALUES[0] if words in _NO_OPTIMUM else number("answer")
    no_optimum = value in NO_OPTIMUM_VALUES
    value = None if no_optimum else value
    bound, tolerance, loose = number("bound"), number("tolerance"), number("loose_tolerance")
    if any(tier is not None and not 0 < tier < 1 for tier in (tolerance, loose)):
        raise InputError("a tolerance must lie between 0 and 1")
    if bound is not None and value is None:
        raise InputError("a bound needs a numeric answer beside it")
    return Label(value, no_optimum, bound, tolerance or Label.tolerance, loose)
