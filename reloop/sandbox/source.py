"""The runner's source, which goes into every sandbox."""

import ast
import hashlib
from functools import cache
from pathlib import Path

RUNNER = Path(__file__).parent.parent / "runner"


def runner_files() -> dict[str, bytes]:
    return {path.relative_to(RUNNER).as_posix(): path.read_bytes() for path in sorted(RUNNER.rglob("*.py"))}


def runner_digest() -> str:
    return source_digest(RUNNER)


@cache
def source_digest(folder: Path) -> str:
    """A hash of what the code does: comments, docstrings and layout are no part of it."""
    digest = hashlib.sha256()
    for path in sorted(folder.rglob("*.py")):
        tree = ast.parse(path.read_bytes())
        for node in ast.walk(tree):
            body = getattr(node, "body", None)
            if isinstance(body, list):
                body[:] = [statement for statement in body if not _is_docstring(statement)]
        digest.update(f"{path.relative_to(folder).as_posix()}\n{ast.dump(tree)}".encode())
    return digest.hexdigest()[:16]


def _is_docstring(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
