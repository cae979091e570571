"""Which problem of a benchmark each row of a file of generations answers."""

from collections import defaultdict
from collections.abc import Sequence

from reloop.benchmarks import files
from reloop.benchmarks.items import Benchmark
from reloop.benchmarks.tables import TableRow
from reloop.errors import InputError
from reloop.terminal import notice


class Matcher:
    """A question outranks an id, because harnesses number the same problems from 0, from 1 or as shuffled."""

    def __init__(self, benchmark: Benchmark) -> None:
        self._benchmark = benchmark
        self._ids = {item.problem.id for item in benchmark.items}
        self._by_text: dict[str, list[str]] = defaultdict(list)
        for item in benchmark.items:
            for text in filter(None, (item.problem.text, item.problem.prompt)):
                self._by_text[_plain(text)].append(item.problem.id)
        self._texts = sorted(self._by_text, key=len, reverse=True)
        self._renumbered: list[str] = []
        self._reworded: list[str] = []

    def ids_of(self, rows: Sequence[TableRow]) -> list[str]:
        ids, errors = [], []
        for row in rows:
            try:
                ids.append(self._id_of(row))
            except InputError as error:
                errors.append(f"{row.where}: {error}")
        name = self._benchmark.name
        if self._renumbered and self._reworded:
            cause = f"its question is not in {name}, and the ids of this file are not those of {name}"
            errors += [f"{where}: {cause}" for where in self._reworded]
        files.refuse_rows(errors)
        if self._renumbered:
            notice(
                f"{self._renumbered[0]}: the id is not the one that {name} gives this question "
                f"({len(self._renumbered)} rows in all). They are matched by their questions."
            )
        if self._reworded:
            notice(
                f"{self._reworded[0]}: the question is not the one that {name} has under this id "
                f"({len(self._reworded)} rows in all). If they answer another edition, its labels may differ."
            )
        by_id_alone = not any("question" in row.values for row in rows)
        if by_id_alone and self._benchmark.items[0].problem.id == "0" and "0" not in ids and "1" in ids:
            notice(
                f"The ids of {name} count from 0, and this file's start at 1. Check that they are the same."
            )
        return ids

    def _id_of(self, row: TableRow) -> str:
        given, question = files.id_of(row), files.question_of(row)
        if given is not None and given not in self._ids:
            given = given.removesuffix(".0")  # as pandas writes whole numbers in a CSV file
        matches = self._with_question(_plain(question)) if question else []
        if given is not None and given in matches:
            return given
        if len(matches) == 1:
            if given is not None:
                self._renumbered.append(row.where)
            return matches[0]
        if matches:
            raise InputError(f"the problems {', '.join(matches[:5])} all have this question; give its id")
        if given is not None and given in self._ids:
            if question:
                self._reworded.append(row.where)
            return given
        raise self._unknown(row, given, question)

    def _with_question(self, question: str) -> list[str]:
        """The row may hold the whole prompt, with the statement somewhere in it."""
        if question not in self._by_text:
            inside = next((text for text in self._texts if text in question), None)
            self._by_text[question] = self._by_text[inside] if inside else []
        return self._by_text[question]

    def _unknown(self, row: TableRow, given: str | None, question: str | None) -> InputError:
        name, items = self._benchmark.name, self._benchmark.items
        if question:
            return InputError(
                f"{name} does not have this question. For another edition, leave out benchmark=, "
                "and the rows' own answers are used"
            )
        if given is None:
            return InputError(f"no id or question; the row has {files.columns(row)}. Pass --id FIELD")
        span = f"{items[0].problem.id} to {items[-1].problem.id}"
        return InputError(f"{name} has no problem {given!r}; its ids go from {span}")


def _plain(text: str) -> str:
    return " ".join(text.split())
