"""Remembers which lines of a program made each variable and constraint."""

import inspect
from collections.abc import Iterator

from reloop.formulation import Lines

FILENAME = "program.py"


class Origins:
    def __init__(self, wanted: bool) -> None:
        self.wanted = wanted
        """Where they are not, an adapter need not note anything."""
        self.objective_line: int | None = None
        self._made: list[tuple[object, Lines]] = []

    def note(self, made: object) -> None:
        """The program is making this: one object, or a list, dict or array of them."""
        if self.wanted:
            self._made.append((made, current_lines()))

    def note_objective(self) -> None:
        self.objective_line = next(iter(current_lines()), None)

    def lines(self) -> dict[int, Lines]:
        """By the identity of each object."""
        found = {}
        for made, lines in self._made:
            for member in _members(made):
                found[id(member)] = lines
        return found


def current_lines() -> Lines:
    lines, frame = [], inspect.currentframe()
    while frame is not None:
        if frame.f_code.co_filename == FILENAME:
            lines.append(frame.f_lineno)
        frame = frame.f_back
    return tuple(lines)


def _members(made: object) -> Iterator[object]:
    if hasattr(type(made), "tolist"):
        made = made.tolist()  # type: ignore[attr-defined]
    if isinstance(made, dict | list):
        for part in made.values() if isinstance(made, dict) else made:
            yield from _members(part)
    else:
        yield made
