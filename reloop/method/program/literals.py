"""The numbers written into a program, and the program with some of them changed."""

import ast
import json
import operator
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace

from reloop.method.program.numbers import Number, Place, Spot, is_number, numbers_in
from reloop.method.program.syntax import Source, Span, parse

_ARITHMETIC = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}
_CONTAINERS = {
    *("array", "asarray", "matrix", "DataFrame", "Series", "dict", "OrderedDict", "list", "tuple", "zip"),
    *("tupledict", "tuplelist", "multidict", "loads", "float", "int"),
}
"""Calls that only hold their arguments."""


def literals(code: str) -> tuple[Number, ...]:
    """Those that an assignment names have a place, which starts with the variable's name."""
    tree = parse(code)
    if tree is None:
        return ()
    reader = _Reader(code)
    try:
        named = [number for node in ast.walk(tree) for number in reader.assigned(node)]
        spans = {number.spot.span for number in named if number.spot}
        return (*named, *reader.unnamed(tree, spans))
    except RecursionError:
        return ()


def rewrite(code: str, values: Mapping[Number, float]) -> str:
    by_span: dict[Span, list[tuple[Spot, float]]] = defaultdict(list)
    for number, value in values.items():
        if number.spot:
            by_span[number.spot.span].append((number.spot, value))
    return Source(code).replaced({span: f"({_new_literal(changes)!a})" for span, changes in by_span.items()})


def _new_literal(changes: list[tuple[Spot, float]]) -> float | str:
    first, value = changes[0]
    if first.document is None:
        return value
    document = json.loads(first.document)
    for spot, value in changes:
        container = document
        for key in spot.inner[:-1]:
            container = container[key]
        container[spot.inner[-1]] = value
    return json.dumps(document)


class _Reader:
    def __init__(self, code: str) -> None:
        self._source = Source(code)

    def assigned(self, node: ast.AST) -> Iterator[Number]:
        if isinstance(node, ast.Assign):
            yield from self._bound(node.targets[0], node.value)
        elif isinstance(node, ast.AnnAssign) and node.value:
            yield from self._bound(node.target, node.value)

    def unnamed(self, node: ast.AST, named: set[Span]) -> Iterator[Number]:
        if isinstance(node, ast.JoinedStr | ast.pattern):  # positions there are unreliable, or not values
            return
        if isinstance(node, ast.expr) and (value := _value(node)) is not None:
            spot = self._spot(node)
            if spot.span not in named:
                yield Number((), value, spot)
            return
        if isinstance(node, ast.expr) and _called(node) == "range":  # counts and indices are not quantities
            return
        for child in [node.value] if isinstance(node, ast.Subscript) else ast.iter_child_nodes(node):
            yield from self.unnamed(child, named)

    def _bound(self, target: ast.expr, value: ast.expr) -> Iterator[Number]:
        if isinstance(target, ast.Name):
            yield from self._held(value, (target.id,))
        elif isinstance(target, ast.Attribute) and _is_self(target.value):
            yield from self._held(value, (target.attr,))
        elif isinstance(target, ast.Tuple | ast.List) and isinstance(value, ast.Tuple | ast.List):
            for name, part in zip(target.elts, value.elts, strict=False):
                yield from self._bound(name, part)
        elif isinstance(target, ast.Tuple) and _called(value) == "multidict":
            # Each key's list has one value for each name after the first.
            names = [ast.unparse(name) for name in target.elts[1:]]
            for number in self._held(value, ()):
                key, column = (*number.place, 0, 0)[:2]
                if isinstance(column, int) and column < len(names):
                    yield replace(number, place=(names[column], key))

    def _held(self, node: ast.expr, place: Place) -> Iterator[Number]:
        if (value := _value(node)) is not None:
            yield Number(place, value, self._spot(node))
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            yield from _embedded(node.value, place, self._spot(node))
        elif isinstance(node, ast.List | ast.Tuple):
            for index, part in enumerate(node.elts):
                yield from self._held(part, (*place, index))
        elif isinstance(node, ast.Dict):
            for key, part in zip(node.keys, node.values, strict=True):
                yield from self._held(part, (*place, _key(key)) if key else place)
        elif isinstance(node, ast.Call) and _called(node) in _CONTAINERS:
            for part in node.args:
                yield from self._held(part, place)
            for keyword in node.keywords if _called(node) == "dict" else ():
                yield from self._held(keyword.value, (*place, keyword.arg) if keyword.arg else place)

    def _spot(self, node: ast.expr) -> Spot:
        return Spot(node.lineno, self._source.span(node))


def _embedded(text: str, place: Place, spot: Spot) -> Iterator[Number]:
    try:
        document = json.loads(text)
    except ValueError:
        return
    for number in numbers_in(document):
        if number.place:
            yield Number(
                (*place, *number.place), number.value, replace(spot, document=text, inner=number.place)
            )


def _value(node: ast.expr) -> int | float | None:
    """Of a number, or of arithmetic on numbers such as `-5` or `8 * 60`."""
    value: object = None
    if isinstance(node, ast.Constant):
        value = node.value
    elif isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
        value = None if (operand := _value(node.operand)) is None else -operand
    elif isinstance(node, ast.BinOp) and type(node.op) in _ARITHMETIC and (right := _value(node.right)):
        value = None if (left := _value(node.left)) is None else _ARITHMETIC[type(node.op)](left, right)
    return value if is_number(value) else None


def _key(node: ast.expr) -> str:
    if isinstance(node, ast.Tuple):
        return ",".join(map(_key, node.elts))
    return str(node.value) if isinstance(node, ast.Constant) else ast.unparse(node)


def _called(node: ast.expr) -> str:
    function = node.func if isinstance(node, ast.Call) else None
    return str(getattr(function, "attr", None) or getattr(function, "id", ""))


def _is_self(node: ast.expr) -> bool:
    return isinstance(node, ast.Name) and node.id == "self"
