"""The lines that made each part, for libraries that know a part only by its position."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from reloop.formulation import Lines
from reloop.runner.hooks import wrap
from reloop.runner.origins import Origins, current_lines


class Ledger:
    def __init__(self, origins: Origins, count: Callable[[Any], Sequence[int]]) -> None:
        """`count` says how many parts of each sort a model has: variables, rows and so on."""
        self._origins, self._count = origins, count
        self._models: dict[int, tuple[Any, list[list[Lines]]]] = {}
        """With the model itself, so that no other takes over its identity."""
        self._inside = False

    def watch(self, owner: type, builders: Iterable[str], objectives: Iterable[str] = ()) -> None:
        if self._origins.wanted:
            for name in builders:
                wrap(owner, name, self._build)
            for name in objectives:
                wrap(owner, name, self._set_objective)

    def lines(self, model: Any) -> list[list[Lines]]:
        """For each sort, the lines of each part."""
        return self._extend(model, ())

    def _build(self, original: Any, model: Any, /, *arguments: Any, **keywords: Any) -> Any:
        if self._inside:
            return original(model, *arguments, **keywords)
        self._extend(model, ())
        self._inside = True
        try:
            return original(model, *arguments, **keywords)
        finally:
            self._inside = False
            self._extend(model, current_lines())

    def _set_objective(self, original: Any, /, *arguments: Any, **keywords: Any) -> Any:
        self._origins.note_objective()
        return original(*arguments, **keywords)

    def _extend(self, model: Any, lines: Lines) -> list[list[Lines]]:
        counts = self._count(model)
        _, sorts = self._models.setdefault(id(model), (model, [[] for _ in counts]))
        for known, count in zip(sorts, counts, strict=True):
            if count < len(known):  # after a removal, positions no longer say which part is which
                known[:] = [()] * count
            known += [lines] * (count - len(known))
        return sorts
