"""Noticing that a model's problems all end in the same infrastructure error."""

from collections.abc import Iterable

from reloop.store.row import Row

SAME_ERROR_LIMIT = 20


class KeepsFailing(Exception):
    """Ends one model's items. The other models carry on."""


class Streak:
    """Reads problems in the order of their start: errors end sooner, and would look like a streak."""

    def __init__(self) -> None:
        self._ended: dict[int, Row | None] = {}
        self._read = 0
        self._status: str | None = None
        self._length = 0

    def note(self, position: int, rows: Iterable[Row]) -> None:
        """Take the rows of the problem that started at `position`, from 0."""
        # A gap in a replay file costs nothing to pass, and says nothing about the problems after it.
        errors = (row for row in rows if row.outcome == "error" and row.status != "no_reply")
        self._ended[position] = next(errors, None)
        while self._read in self._ended:
            error = self._ended.pop(self._read)
            self._read += 1
            self._extend(error)

    def _extend(self, error: Row | None) -> None:
        status = error.status if error else None
        self._length = self._length + 1 if status == self._status else 1
        self._status = status
        if error is None or self._length < SAME_ERROR_LIMIT:
            return
        # Neighbours may share a feature that the solver lacks. That stops a sweep only if nothing works.
        if not error.error_permanent or self._length == self._read:
            raise KeepsFailing(
                f"{error.model} stopped early: {SAME_ERROR_LIMIT} problems in a row ended in "
                f"{error.status}. The last: {error.error}"
            )
