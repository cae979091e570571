"""A file of replies that were made elsewhere, and the problems that they answer."""

import json
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from reloop.benchmarks import files
from reloop.benchmarks.attachments import Attachments
from reloop.benchmarks.generations.matching import Matcher
from reloop.benchmarks.generations.responses import Samples, read_samples
from reloop.benchmarks.items import Benchmark, Item
from reloop.benchmarks.load import from_items, load
from reloop.benchmarks.settings import BenchmarkSettings, GenerationsFile
from reloop.benchmarks.tables import Fields, TableRow
from reloop.errors import InputError
from reloop.terminal import notice

MAX_SAMPLES = 1024

_FIELDS: Fields = {
    "response": ("response", "responses"),
    **files.FIELDS,
    # Beside one of the others, `id` numbers the rows.
    "id": ("scenario_id", "problem_id", "question_id", "task_id", "id", "custom_id"),
    "finish": ("finish_reason", "finish_reasons", "stop_reason"),
    "model": ("model", "model_name"),
}


@dataclass(frozen=True)
class Generations:
    benchmark: Benchmark
    samples: dict[str, Samples]
    """By problem id, in the file's order. A problem with no row is not here."""


def read_generations(source: GenerationsFile, settings: BenchmarkSettings) -> Generations:
    path = Path(source.path)
    chosen = source.chosen() if source.has_benchmark else settings.fields.chosen() | source.chosen()
    rows = _read_rows(path, chosen, source)
    if source.has_benchmark:
        benchmark = load(settings)
        ids = Matcher(benchmark).ids_of(rows)
    else:
        if not any("question" in row.values for row in rows):
            raise InputError(
                f"{path}: no row has a question; the first has {files.columns(rows[0])}. Name the rows' "
                "benchmark, as in benchmark=industryor, or the question's field with --question FIELD."
            )
        items, ids = _own_problems(rows, path)
        benchmark = from_items(items, settings)
    samples = _samples(rows, ids, chosen.get("response", ""))
    if len(samples) < len(benchmark.items):
        notice(
            f"{path} answers {len(samples)} of the {len(benchmark.items)} problems of {benchmark.name}. "
            "The rates are over those alone, and are marked as a limited run."
        )
    return Generations(benchmark, samples)


def _read_rows(path: Path, chosen: Mapping[str, str], source: GenerationsFile) -> list[TableRow]:
    fields = dict(_FIELDS)
    if "." in chosen.get("response", ""):  # In `choices.0.text`, the reason is beside the text.
        holder = chosen["response"].removesuffix(".content").removesuffix(".message").removesuffix(".text")
        if holder != chosen["response"]:
            fields["finish"] = (f"{holder}.finish_reason", f"{holder}.stop_reason", *fields["finish"])
    rows = files.read_rows(path, chosen, fields)
    if not any("response" in row.values or "response" in row.blank for row in rows):
        raise InputError(
            f"{path}: no row has a response; the first has {files.columns(rows[0])}. "
            "Name the reply's field with --response FIELD."
        )
    models = {row.values["model"]: row for row in rows if isinstance(row.values.get("model"), str)}
    # Some files keep each problem's mathematical model under that name.
    if len(models) > 1 and not source.is_one_model and all(len(name.split()) <= 4 for name in models):
        (first, _), (second, row), *_ = models.items()
        raise InputError(
            f"{row.where}: this reply is from {second!r}, and others from {first!r}. Split the file, "
            "or pass model=NAME to count them all as one model's."
        )
    return rows


def _own_problems(rows: Sequence[TableRow], path: Path) -> tuple[list[Item], list[str]]:
    """The distinct problems, and each row's id. Rows without ids are told apart by what they hold."""
    problems: dict[str, Item] = {}
    places: dict[str, str] = {}
    by_content: dict[str, str] = {}
    ids, errors = [], []
    for row, item in zip(rows, files.as_items(rows, Attachments(path)), strict=True):
        problem_id = files.id_of(row) or by_content.setdefault(_content(item), str(len(problems)))
        first = problems.setdefault(problem_id, replace(item, problem=replace(item.problem, id=problem_id)))
        place = places.setdefault(problem_id, row.where)
        if _content(first) != _content(item):
            errors.append(
                f"{row.where}: {place} has the id {problem_id!r} too, but another question or answer"
            )
        ids.append(problem_id)
    files.refuse_rows(errors)
    items = list(problems.values())
    files.announce_unscored(items, places)
    statements = Counter(json.dumps([item.problem.text, item.problem.data]) for item in items)
    if len(statements) < len(items):
        notice(
            f"{path}: {len(items) - len(statements)} problems repeat another's question under a different id "
            "or answer, and are counted apart. If the ids number samples, pass --id ignore."
        )
    return items, ids


def _content(item: Item) -> str:
    return json.dumps([item.problem.text.strip(), item.problem.data, item.problem.files, repr(item.label)])


def _samples(rows: Sequence[TableRow], ids: Sequence[str], field: str) -> dict[str, Samples]:
    samples: dict[str, Samples] = defaultdict(list)
    errors, gaps = [], []
    for row, problem_id in zip(rows, ids, strict=True):
        value = row.values.get("response", "" if "response" in row.blank else None)
        try:
            found = read_samples(value, row.values.get("finish"))
        except InputError as error:
            errors.append(f"{row.where}: {error}")
            continue
        gaps += [row.where] * found.count(None)
        samples[problem_id] += found
        if len(samples[problem_id]) > MAX_SAMPLES:
            errors.append(
                f"{row.where}: problem {problem_id} has more than the limit of {MAX_SAMPLES} samples"
            )
    files.refuse_rows(errors)
    if gaps:
        notice(
            f"{gaps[0]}: the {field or 'response'} is null or missing ({len(gaps)} in all). Each is an "
            "`error` row, which makes the rates lower bounds. An empty text would count as a failure."
        )
    return dict(samples)
