"""Reads and edits a candidate's source without running it."""

import ast
import itertools
import warnings
from collections.abc import Mapping

Span = tuple[int, int]
"""In bytes of UTF-8, as the syntax tree counts."""


def parse(code: str) -> ast.Module | None:
    try:
        with warnings.catch_warnings(action="ignore"):  # about the candidate's style, not ours
            return ast.parse(code)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


class Source:
    def __init__(self, code: str) -> None:
        self._bytes = code.encode()
        self._line_starts = [0, 0, *itertools.accumulate(map(len, self._bytes.splitlines(keepends=True)))]

    def span(self, node: ast.expr) -> Span:
        end = self._line_starts[node.end_lineno or node.lineno] + (node.end_col_offset or 0)
        return self._line_starts[node.lineno] + node.col_offset, end

    def replaced(self, texts: Mapping[Span, str]) -> str:
        edited = bytearray(self._bytes)
        for (start, end), text in sorted(texts.items(), reverse=True):
            edited[start:end] = text.encode()
        return edited.decode()
