"""A row, a column or a period of a table that never reaches the formulation, where the rest does."""

import ast
import re

from reloop.method.checks.parameters.coverage import Slice, unreached
from reloop.method.checks.parameters.usage import Usage
from reloop.method.checks.pricing import Priced, Remedy
from reloop.method.checks.probing import Prober, Probing
from reloop.method.checks.wording import lines_reached, listed, reached, source_of
from reloop.method.findings import Finding
from reloop.method.program.loops import End, all_widenings, widenings
from reloop.method.program.parameters import Parameter
from reloop.method.program.script import Script
from reloop.method.program.syntax import called, names_in
from reloop.method.words import ASIDES, DEPOTS, words_of
from reloop.runner.job import Probe

_FILTERS = ("query", "isin", "dropna", "drop", "merge", "between", "filter", "nlargest", "nsmallest")


def unused_entries(prober: Prober, usage: Usage) -> Probing[Finding | Priced | None]:
    parameter, change, outline = usage.parameter, usage.change, prober.outline
    if not (change and outline and parameter.axes) or outline.has_callback:
        return None
    # Where no number of the model moved and its shape stayed, the parameter only selects.
    if not change.moves and not change.reshaped and not (change.rows or change.objective):
        return None
    parts = yield from unreached(prober, parameter.path, usage.nudge.values, change)
    if not parts:
        return None
    numbers = [number for part in parts for number in part.numbers]
    evidence = (
        f"{parameter} is only partly used. It reaches {reached(outline, change)}, but changing"
        f" {listed([f'`{part.name}`' for part in parts])}{source_of(numbers)} changes nothing."
    )
    script, lines = prober.program.script, lines_reached(outline, change)
    if not _is_suspect(parameter, parts, script, lines, [len(family.members) for family in outline.families]):
        return Finding("info", "partly_used", evidence, parameter.path, lines)
    end = _end(parameter, parts[0]) if len(parts) == 1 else None
    wider = (widenings(script, lines, end) or all_widenings(script, end)) if end else []
    remedies = [Remedy(str(widening), Probe(code=widening.code)) for widening in wider]
    return Priced(Finding("warning", "partly_used", evidence, parameter.path, lines), remedies)


def _is_suspect(
    parameter: Parameter, parts: list[Slice], script: Script, lines: tuple[int, ...], sizes: list[int]
) -> bool:
    part, keys = parts[0], parameter.keys(parts[0].depth)
    if not ASIDES.isdisjoint(words_of(f"{parameter.name} {part.key}")) or _filters(script):
        return False
    if len(parts) > 1:  # one entry stands in for all, as `demand[0]` does for `demand[t]`
        is_lookup = isinstance(part.key, str) and len(keys) not in sizes
        return len(parts) == len(keys) - 1 and len(keys) in sizes and not is_lookup and len(keys) > 2
    end = _end(parameter, part)
    if _is_singled_out(script, part.key) or (end == "first" and not DEPOTS.isdisjoint(words_of(script.code))):
        return False
    is_trimmed = bool(end and widenings(script, lines, end))
    if len(parameter.axes) == 2 and set(parameter.keys(parameter.axes[0])) == set(
        parameter.keys(parameter.axes[1])
    ):
        return is_trimmed  # nothing leaves a network's sink, or enters its source
    return bool(end) or isinstance(part.key, str)


def _end(parameter: Parameter, part: Slice) -> End | None:
    keys = parameter.keys(part.depth)
    return "first" if part.key == keys[0] else "last" if part.key == keys[-1] else None


def _conditions(script: Script) -> list[ast.expr]:
    """Those that choose among the members of a set."""
    found: list[ast.expr] = []
    for node in script.nodes:
        if isinstance(node, ast.comprehension):
            found += node.ifs
        elif isinstance(node, ast.If) and any(isinstance(outer, ast.For) for outer in script.around(node)):
            found.append(node.test)
        elif isinstance(node, ast.Subscript) and isinstance(
            node.slice, ast.Compare | ast.BinOp | ast.UnaryOp
        ):
            found += [node.slice] * any(
                isinstance(part, ast.Compare | ast.Invert) for part in ast.walk(node.slice)
            )
    solved = re.compile(r"\.(X|x|Xn|varValue|value|Pi|pi|Slack|slack|RC|solution_value)\b|\bvalue\(")
    return [test for test in found if not solved.search(ast.unparse(test)) and not _reports(script, test)]


def _reports(script: Script, node: ast.AST) -> bool:
    """Whether it comes after the last solve."""
    solves = [
        call.lineno
        for call in script.nodes
        if isinstance(call, ast.Call) and called(call) in ("optimize", "solve")
    ]
    is_flat = not any(isinstance(outer, ast.FunctionDef) for outer in script.around(node))
    has_functions = any(isinstance(part, ast.FunctionDef) for part in script.nodes)
    return bool(solves) and is_flat and not has_functions and getattr(node, "lineno", 0) > max(solves)


def _filters(script: Script) -> bool:
    """Whether the program picks records by what they hold, so that some are rightly left out."""
    if any(called(node) in _FILTERS for node in script.nodes):
        return True
    for test in _conditions(script):
        if any(isinstance(node, ast.Attribute | ast.Subscript) for node in ast.walk(test)):
            return True
        if isinstance(test, ast.Compare) and isinstance(test.ops[0], ast.NotIn):
            return True
        if not isinstance(test, ast.Compare) and names_in(test):  # a flag, as in `if active`
            return True
    return False


def _is_singled_out(script: Script, key: str | int) -> bool:
    """In a condition, or in a comment, which shows that its author thought about it."""
    if not isinstance(key, str) or len(key) < 2:
        return False
    tests = [part for test in _conditions(script) for part in script.with_definitions(test)]
    if any(repr(key) in ast.unparse(test) and not isinstance(test, ast.Dict | ast.List) for test in tests):
        return True
    said = [*script.comments.values(), ast.get_docstring(script.tree) or ""]
    own = [
        text
        for line, text in script.comments.items()
        if re.match(rf"\W*{re.escape(key)}\W", script.lines[line])
    ]
    excuse = re.compile(
        r"(?i)\b(not|no|closed|excluded?|unavailable|discontinued|retired|inactive|out of|only)\b"
    )
    return any(excuse.search(text) for text in own + [text for text in said if key.lower() in text.lower()])
