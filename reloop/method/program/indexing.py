"""How a program indexes a two-way table, and what its comments and labels say the two ways are."""

import ast
import re
from typing import NamedTuple

from reloop.formulation.outline import Outline
from reloop.method.program import Program
from reloop.method.program.parameters import Parameter
from reloop.method.program.script import Script
from reloop.method.program.syntax import called, names_in
from reloop.method.words import vocabulary, words_of

Words = frozenset[str]
_FILLER = vocabulary(
    "n num nb number of the a an each one per is are in for idx index list names name data all"
)
_LAYOUTS = (
    r"\[(?P<rows>[a-z_ ]+)\]\s*\[(?P<columns>[a-z_ ]+)\]",
    r"\[(?P<rows>[a-z_ ]+),(?P<columns>[a-z_ ]+)\]",
    r"(?P<rows>\w+) \(rows?\).*?(?P<columns>\w+) \(col\w*\)",
    r"\brows?\b(?P<rows>[^,;.]*?)(?:[,;.]|\band\b|(?=\bcol)|$)(?:.*?\bcol(?:umn)?s?\b(?P<columns>[^,;.(]*))?",
    r"\bcol(?:umn)?s\b(?P<columns>[^,;.(]*)(?P<rows>)",
    r"(?P<rows>[a-z]{3,}) [x×] (?P<columns>[a-z]{3,})",  # noqa: RUF001
)


class Lookup(NamedTuple):
    text: str
    line: int
    sets: tuple[Words, Words]
    """The words for what its first index runs over, and its second."""
    crossed: str = ""
    """A variable in the same product that has the same two indices the other way round."""


def lookups(script: Script, parameter: Parameter, outline: Outline) -> list[Lookup]:
    """Those that go into the formulation, and not into a report."""
    variables = {script.assigned_at(family.line) for family in outline.families} - {""}
    names, found = _aliases(script, parameter), []
    for node in script.nodes:
        if not isinstance(node, ast.Subscript | ast.BinOp) or isinstance(script.parents[node], ast.Subscript):
            continue
        lookup = _indexed(script, node, names, variables) or _multiplied(script, node, names, variables)
        if lookup and not re.search(
            r"\.(X|x|varValue)\b|\bprint\(", ast.unparse(script.statement(node.lineno))
        ):
            found.append(lookup)
    return found


def stated_axes(program: Program, parameter: Parameter) -> tuple[Words, Words]:
    """Words for its rows and for its columns."""
    spot = parameter.numbers[0].spot
    script = program.scripts.get(spot.file if spot else "", program.script)
    first = script.statement(spot.line if spot else None).lineno
    heading = f"{script.above(first)}; {script.comments.get(first, '')}; {parameter.remark}".lower()
    rows = columns = Words()
    for layout in _LAYOUTS:
        if match := re.search(layout, heading):
            rows, columns = (_explained(match[side] or "", heading) for side in ("rows", "columns"))
            if rows or columns:
                break
    # Each row may end in its own label, which is a member of a list.
    lines = {number.spot.line for number in parameter.numbers if number.spot} - {first}
    labels = [script.comments[line].lower() for line in lines if line in script.comments]
    for name, values in script.definitions.items():
        members = [str(getattr(part, "value", "")).lower() for part in getattr(values[0], "elts", ())]
        if len(labels) > 1 and all(
            any(m and m.replace("_", " ") in label.replace("_", " ") for m in members) for label in labels
        ):
            rows |= _stems(name)
    if len(labels) > 1:
        rows |= Words.intersection(*map(_stems, labels))
    return rows - columns, columns - rows


def list_words(script: Script) -> Words:
    """The words in the names of its lists, which stand for different sets."""
    lists = [name for name, values in script.definitions.items() if isinstance(values[0], ast.List)]
    return _stems(" ".join(lists))


def _explained(text: str, comment: str) -> Words:
    """In "cost[i][j]: worker i does task j", the index `i` stands for workers."""
    index = text.strip()
    if len(index) > 1:
        return _stems(text)
    meaning = re.search(rf"([a-z]{{3,}}) {index}\b", comment) if index else None
    return _stems(meaning[1]) if meaning else Words()


def _stems(text: str) -> Words:
    words = [word for word in words_of(text) if word not in _FILLER and len(word) > 1]
    return Words(re.sub("ies$", "y", word).removesuffix("s") for word in words)


def _aliases(script: Script, parameter: Parameter) -> set[str]:
    names = {parameter.name}
    for name, values in script.definitions.items():
        for value in values:
            is_copy = called(value) in ("array", "DataFrame", "to_numpy") or isinstance(value, ast.Subscript)
            if (
                is_copy and names_in(value)[-2:].count(parameter.name) and ".T" not in ast.unparse(value)
            ) or (called(value).startswith(("read_", "load")) and parameter.name in ast.unparse(value)):
                names.add(name)
    return names


def _subscripts(node: ast.AST) -> tuple[str, list[ast.expr]]:
    """The name and the indices in `a[i][j]`, `a[i, j]`, `data["a"][i][j]` or `a.loc[i, j]`."""
    indices: list[ast.expr] = []
    while isinstance(node, ast.Subscript):
        if isinstance(node.slice, ast.Constant) and isinstance(node.slice.value, str):
            return node.slice.value, indices
        indices = [*(node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]), *indices]
        node = node.value
    if isinstance(node, ast.Attribute) and node.attr in ("loc", "iloc", "at", "iat", "values"):
        node = node.value
    return str(getattr(node, "id", None) or getattr(node, "attr", "")), indices


def _indexed(script: Script, node: ast.expr, names: set[str], variables: set[str]) -> Lookup | None:
    name, indices = _subscripts(node)
    if name not in names or len(indices) != 2:
        return None
    first, second = (_runs_over(script, index) for index in indices)
    backwards, crossed = [ast.unparse(index) for index in indices[::-1]], ""
    for outer in script.around(node):
        if not isinstance(outer, ast.BinOp | ast.keyword | ast.Call) or called(outer) in (
            "quicksum",
            "sum",
            "lpSum",
        ):
            break
        for part in ast.walk(outer):
            owner, own = _subscripts(part)
            shared = [text for text in map(ast.unparse, own) if text in backwards]
            if owner in variables and shared == backwards and len(set(shared)) == 2:
                crossed = ast.unparse(part)
        if crossed or not isinstance(getattr(outer, "op", None), ast.Mult):
            break
    return Lookup(ast.unparse(node), node.lineno, (first, second), crossed)


def _runs_over(script: Script, index: ast.expr) -> Words:
    words = _stems(" ".join(names_in(index)))
    wanted = set(names_in(index))
    for outer in script.around(index):
        for loop in [outer] if isinstance(outer, ast.For) else getattr(outer, "generators", []):
            if not wanted.isdisjoint(names_in(loop.target)):
                return (
                    words
                    | _set_words(script, loop.iter)
                    | _stems(" ".join(names_in(loop.target)[:2]) if called(loop.iter) == "enumerate" else "")
                )
    return words


def _set_words(script: Script, node: ast.AST) -> Words:
    """`range(n)` runs over workers if `n = len(workers)`."""
    return _stems(" ".join(name for part in script.with_definitions(node) for name in names_in(part)))


def _multiplied(script: Script, node: ast.expr, names: set[str], variables: set[str]) -> Lookup | None:
    """In `table @ x` its columns run over what `x` does."""
    if not isinstance(node, ast.BinOp) or not isinstance(node.op, ast.MatMult | ast.Mult):
        return None
    for table, vector in ((node.left, node.right), (node.right, node.left)):
        is_turned = isinstance(table, ast.Attribute) and table.attr == "T"
        name, indices = _subscripts(getattr(table, "value", table) if is_turned else table)
        made = script.definitions.get(getattr(vector, "id", ""), [])
        if name not in names or indices or getattr(vector, "id", "") not in variables:
            continue
        shape = [*getattr(made[0], "args", []), *(word.value for word in getattr(made[0], "keywords", []))][
            :1
        ]
        sets = [_set_words(script, size) for part in shape for size in getattr(part, "elts", [part])]
        if isinstance(node.op, ast.MatMult) and len(sets) == 1:
            sets = [Words(), sets[0]] if table is node.left else [sets[0], Words()]
        if len(sets) == 2:
            first, second = sets[::-1] if is_turned else sets
            return Lookup(ast.unparse(node), node.lineno, (first, second))
    return None
