"""Remembers which lines of a program made each variable and constraint."""

import functools
import sys
from collections.abc import Callable, Iterator
from types import FrameType
from typing import Any

import gurobipy as gp

FILENAME = "program.py"

Site = tuple[int, ...]
"""The program's lines on the call stack, innermost first. Empty where none is known."""


class Origins:
    def __init__(self) -> None:
        self.objective: Site = ()
        self._made: list[tuple[Any, Site]] = []
        self._inside = False

    def install(self) -> None:
        for name in dir(gp.Model):
            if name.startswith(("add", "setObjective", "setMObjective")):
                setattr(gp.Model, name, self._recording(getattr(gp.Model, name), name.startswith("set")))

    def sites(self, members: list[Any]) -> list[Site]:
        known = {id(member): site for made, site in self._made for member in _members(made)}
        return [known.get(id(member), ()) for member in members]

    def _recording(self, original: Callable[..., Any], sets_objective: bool) -> Callable[..., Any]:
        @functools.wraps(original)
        def method(*arguments: Any, **keywords: Any) -> Any:
            if self._inside:  # addConstrs calls addConstr
                return original(*arguments, **keywords)
            self._inside = True
            try:
                made = original(*arguments, **keywords)
            finally:
                self._inside = False
            site = tuple(_lines(sys._getframe(1)))
            if sets_objective:
                self.objective = site
            else:
                self._made.append((made, site))
            return made

        return method


def _lines(frame: FrameType | None) -> Iterator[int]:
    while frame is not None:
        if frame.f_code.co_filename == FILENAME:
            yield frame.f_lineno
        frame = frame.f_back


def _members(made: Any) -> Iterator[Any]:
    if hasattr(type(made), "tolist"):
        made = made.tolist()
    if isinstance(made, dict | list):
        for part in made.values() if isinstance(made, dict) else made:
            yield from _members(part)
    else:
        yield made
