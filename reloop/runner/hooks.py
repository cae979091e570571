"""Ways to step between a program and a library."""

import functools
import sys
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any


def wrap(owner: object, name: str, replacement: Callable[..., Any]) -> None:
    """From now on `replacement` is called instead, with the original as its first argument."""
    original = getattr(owner, name)

    @functools.wraps(original)
    def wrapper(*arguments: Any, **keywords: Any) -> Any:
        return replacement(original, *arguments, **keywords)

    setattr(owner, name, wrapper)


def when_imported(module: str, action: Callable[[], None]) -> None:
    """Libraries take up to seconds to import, so none is loaded for a program that does not."""
    if module in sys.modules:
        action()
    else:
        sys.meta_path.insert(0, _Finder(module, action))


class _Finder:
    def __init__(self, module: str, action: Callable[[], None]) -> None:
        self._module, self._action = module, action

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name == self._module else None
        if spec and spec.loader:
            wrap(spec.loader, "exec_module", self._load)
        return spec

    def _load(self, original: Callable[[ModuleType], None], module: ModuleType) -> None:
        original(module)
        sys.meta_path.remove(self)
        self._action()
