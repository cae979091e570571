"""Reads a candidate's syntax tree without running it."""

import ast
import warnings


def parse(code: str) -> ast.Module | None:
    try:
        with warnings.catch_warnings(action="ignore"):  # about the candidate's style, not ours
            return ast.parse(code)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
