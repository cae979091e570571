"""A file of problems, as items. No row is skipped: a bad one is named."""

from pathlib import Path
from typing import Any

from reloop.benchmarks.items import Item, Label
from reloop.benchmarks.numbers import decimal_mark, to_number
from reloop.benchmarks.scoring import NO_OPTIMUM_VALUES
from reloop.benchmarks.tables import TableRow, read_table
from reloop.errors import InputError
from reloop.inputs import MAX_BENCHMARK, MAX_PROBLEM, check_data, parse_json, too_large
from reloop.method.problem import Problem
from reloop.terminal import notice

_QUESTION = ("en_question", "question", "prompt")
_ANSWER = ("en_answer", "answer")
_ID = ("scenario_id", "id")
_NUMBERS = ("bound", "tolerance", "loose_tolerance")
_COLUMNS = (*_QUESTION, *_ANSWER, *_ID, "data", *_NUMBERS, "family", "archetype")

_NO_OPTIMUM = ("no best solution", "no optimum", "infeasible", "unbounded")
_NO_VALUE = ("n/a", "na", "#n/a", "nan", "null", "none", "-")
_MAX_NAME = 200
_ERRORS_SHOWN = 10


def read_items(path: str | Path) -> tuple[Item, ...]:
    rows = read_table(path, MAX_BENCHMARK, _COLUMNS)
    if not rows:
        raise InputError(f"{path} holds no problems")
    # Spreadsheets separate cells with semicolons where the comma is the decimal mark.
    mark = decimal_mark(
        (row.first(*columns) for row in rows for columns in (_ANSWER, ("bound",))),
        default=None if rows[0].delimiter == ";" else ".",
    )
    items, errors, places = [], [], dict[str, str]()
    for position, row in enumerate(rows):
        try:
            item = _item(row, position, mark)
            if item.problem.id in places:
                raise InputError(f"the id {item.problem.id!r} is also that of {places[item.problem.id]}")
        except InputError as error:
            errors.append(f"{row.where}: {error}")
        else:
            places[item.problem.id] = row.where
            items.append(item)
    if errors:
        more = [f"and {len(errors) - _ERRORS_SHOWN} more rows"] if len(errors) > _ERRORS_SHOWN else []
        raise InputError("\n".join(errors[:_ERRORS_SHOWN] + more))
    unscored = [item.problem.id for item in items if item.label.value is None and not item.label.no_optimum]
    if unscored:
        notice(
            f"{len(unscored)} of {len(items)} problems have no answer or en_answer and will be unscored "
            f"(the first: {places[unscored[0]]})."
        )
    return tuple(items)


def _item(row: TableRow, position: int, mark: str | None) -> Item:
    text = _statement(row, *_QUESTION)
    if text is None:
        fields = ", ".join(name for name, value in row.cells.items() if value is not None)
        raise InputError(f"no question, en_question or prompt; the row has {fields[:200] or 'no values'}")
    prompt = _statement(row, "prompt")
    problem = Problem(
        id=_name(row, *_ID) or str(position),
        text=text,
        data=_data(row.first("data")),
        prompt=None if prompt == text else prompt,
    )
    return Item(problem, _label(row, mark), _name(row, "family"), _name(row, "archetype"))


def _statement(row: TableRow, *columns: str) -> str | None:
    text = row.first(*columns)
    if text is None:
        return None
    if not isinstance(text, str):
        raise InputError(f"the question must be text, not {text!r:.60}")
    if len(_utf8(text)) > MAX_PROBLEM:
        raise too_large("the question", MAX_PROBLEM)
    return text


def _name(row: TableRow, *columns: str) -> str | None:
    value = row.first(*columns)
    if value is None:
        return None
    if isinstance(value, float) and value.is_integer():
        value = int(value)  # pandas turns a column of integers with a gap into floats
    if isinstance(value, dict | list | bool | bytes) or len(_utf8(str(value))) > _MAX_NAME:
        raise InputError(f"{columns[-1]} must be a number, or text of at most {_MAX_NAME} bytes")
    return str(value).strip()


def _utf8(text: str) -> bytes:
    try:
        return text.encode()
    except UnicodeEncodeError as error:
        raise InputError(f"{text[error.start]!a} is half of a character; remove it") from None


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


def _label(row: TableRow, mark: str | None) -> Label:
    answer = row.first(*_ANSWER)
    in_words = isinstance(answer, str) and " ".join(answer.lower().split()).rstrip(".") in _NO_OPTIMUM
    value = None if in_words else _number("the answer", answer, mark)
    no_optimum = in_words or value in NO_OPTIMUM_VALUES
    value = None if no_optimum else value
    bound, tolerance, loose = (_number(name, row.first(name), mark) for name in _NUMBERS)
    if any(tier is not None and not 0 < tier < 1 for tier in (tolerance, loose)):
        raise InputError("a tolerance must lie between 0 and 1")
    if bound is not None and value is None:
        raise InputError("a bound needs a numeric answer beside it")
    return Label(value, no_optimum, bound, tolerance or Label.tolerance, loose)


def _number(field: str, value: object, mark: str | None) -> float | None:
    try:
        return None if _is_blank(value) else to_number(value, mark)
    except ValueError as error:
        raise InputError(f"{field} {error}") from None
