"""SciPy only minimises. A program that wants a maximum negates its costs, and then the result."""

import ast


def negates_result(source: str) -> bool:
    """Read from the source, so that a run that stops before the solve builds the same formulation."""
    tree = ast.parse(source)
    aliases: set[str] = set()
    undecided: set[ast.AST] = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Assign) and _is_result(node.value, set()):
            aliases.update(target.id for target in node.targets if isinstance(target, ast.Name))
        elif isinstance(node, ast.IfExp) and any(
            _is_result(side, aliases) for side in (node.body, node.orelse)
        ):
            undecided.update(ast.walk(node))  # `-r.fun if maximise else r.fun`
    return any(_negates(node, aliases) for node in ast.walk(tree) if node not in undecided)


def _negates(node: ast.AST, aliases: set[str]) -> bool:
    match node:
        case ast.UnaryOp(ast.USub(), operand):
            return _is_result(operand, aliases)
        case ast.BinOp(left, ast.Mult(), right):
            pairs = ((left, right), (right, left))
            return any(_is_result(a, aliases) and ast.unparse(b) in ("-1", "-1.0") for a, b in pairs)
    return False


def _is_result(node: ast.AST, aliases: set[str]) -> bool:
    match node:
        case ast.Attribute(attr="fun") | ast.Subscript(slice=ast.Constant("fun")):
            return True
        case ast.Name(name):
            return name in aliases
        case ast.Call(ast.Name("float" | "int" | "round"), [inner, *_]):
            return _is_result(inner, aliases)
    return False
