"""`reloop defects`: from its arguments to its figures."""

import asyncio
from collections.abc import Sequence
from functools import partial
from typing import Any, get_args

from reloop.config.settings import SingleConfig
from reloop.defects.inject import Kind
from reloop.defects.study import Design, study
from reloop.defects.subjects import retail_subjects, sweep_subjects
from reloop.defects.tally import tally
from reloop.defects.testers import testers
from reloop.errors import InputError
from reloop.inputs import nearest
from reloop.parallel import all_of, slots
from reloop.sandbox import LocalSandbox, select


def design_of(
    config: SingleConfig, kinds: str, trace_only: bool, per_program: int | None, seed: int, harms: int
) -> Design:
    if config.model or config.verifier:
        raise InputError("the defect study asks no model; leave model= out")
    wanted = [kind.strip().lower() for kind in kinds.split(",") if kind.strip()] or get_args(Kind)
    if unknown := [kind for kind in wanted if kind not in get_args(Kind)]:
        raise InputError(f"unknown fault {unknown[0]!r}. {nearest(unknown[0], get_args(Kind))}")
    names = ("trace",) if trace_only else tuple(testers(config.method, LocalSandbox(config.sandbox)))
    return Design(
        config.method,
        tuple(kind for kind in get_args(Kind) if kind in wanted),
        names,
        per_program,
        seed,
        harms,
    )


def run(sources: Sequence[str], limit: int | None, design: Design, config: SingleConfig) -> dict[str, Any]:
    subjects = [
        subject
        for source in sources or ["retail"]
        for subject in (retail_subjects() if source == "retail" else sweep_subjects(source))[:limit]
    ]
    chosen = select(config.sandbox, bundled=set(sources) <= {"retail"}, library=config.method.library)
    studies = [partial(study, subject, design, LocalSandbox(chosen)) for subject in subjects]
    return tally(asyncio.run(all_of(studies, slots(chosen.threads), "programs")), design)
