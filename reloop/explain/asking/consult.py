"""Puts the questions to each model, and adds its answers to what the solver found."""

import hashlib
from collections.abc import Awaitable, Callable, Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from reloop.errors import InfrastructureError
from reloop.explain.asking.proposals import Adviser, Classed
from reloop.explain.asking.stages import CLASSIFY, EXPLAIN, Account
from reloop.explain.cases import Answer, Case
from reloop.explain.work import kept, source_digest
from reloop.models import open_model
from reloop.models.settings import ModelSettings
from reloop.parallel import all_of
from reloop.runner.job import Sandbox
from reloop.store.explained import UNEXPLAINED, Explanation, Profile, Proposal


@dataclass
class Consultation:
    explanations: dict[Answer, Explanation]
    profiles: dict[Case, Profile]
    sandbox: Sandbox
    errors: list[str] = field(default_factory=list)

    async def run(self, models: Sequence[ModelSettings], cache: Path | None, most: int | None) -> None:
        """Each model is asked about the same `most` unexplained programs. The first also gives classes."""
        groups = self._unexplained()[:most]
        asked = {answer for group in groups for answer in group}
        cases = sorted(
            self.profiles, key=lambda case: (asked.isdisjoint(case.answers), _digest(case.problem_id))
        )
        work: list[Callable[[], Awaitable[None]]] = []
        async with AsyncExitStack() as stack:
            for settings in models:
                model = await stack.enter_async_context(open_model(settings, cache))
                adviser = Adviser(settings.name, model, self.sandbox)
                inputs = EXPLAIN.prompt, CLASSIFY.prompt, settings.name, settings.identity()
                work += [partial(self._propose, adviser, inputs, group) for group in groups]
                if settings is models[0]:
                    work += [partial(self._classify, adviser, inputs, case) for case in cases[:most]]
            await all_of(work, sum(settings.concurrency for settings in models), "questions")

    def _unexplained(self) -> list[list[Answer]]:
        """Rows with one program are one question. In the order of a hash, any first few are a sample."""
        groups: dict[str, list[Answer]] = {}
        for answer, item in self.explanations.items():
            if item.cause == UNEXPLAINED and answer.row.code:
                key = _digest(repr((item.benchmark, item.problem_id, item.basis, answer.program.data)))
                groups.setdefault(key, []).append(answer)
        return [groups[key] for key in sorted(groups)]

    async def _propose(self, adviser: Adviser, inputs: object, group: list[Answer]) -> None:
        answer, item = group[0], self.explanations[group[0]]
        inputs = inputs, item.basis, answer.text, answer.program.data
        location = answer.results.location
        try:
            account = await kept(location, Account, inputs, partial(adviser.ask, answer, item.evidence))
            inputs = inputs, account, source_digest("asking", "proof/labels.py")
            proposal = await kept(location, Proposal, inputs, partial(adviser.check, answer, account))
        except InfrastructureError as error:
            self.errors.append(f"{item.benchmark} {item.problem_id}, asking {adviser.name}: {error}")
            return
        for answer in group:
            item = self.explanations[answer]
            others = [other for other in item.proposals if other.by != proposal.by]
            proposals = sorted([*others, proposal], key=lambda one: one.by)
            self.explanations[answer] = replace(item, proposals=tuple(proposals))

    async def _classify(self, adviser: Adviser, inputs: object, case: Case) -> None:
        try:
            found = await kept(
                case.folders[0].location, Classed, (inputs, case.text), partial(adviser.classify, case)
            )
        except InfrastructureError as error:
            self.errors.append(
                f"{case.benchmark} {case.problem_id}, asking {adviser.name} for its class: {error}"
            )
            return
        if found.problem_class:
            profile = self.profiles[case]
            self.profiles[case] = replace(profile, problem_class=found.problem_class, classed_by=adviser.name)


def with_checked_cause(item: Explanation) -> Explanation:
    """A model's class becomes the cause only if the solver checked its edit. The shortest edit wins."""
    checked = [proposal for proposal in item.proposals if proposal.checked]
    if item.cause != UNEXPLAINED or not checked:
        return item
    best = min(checked, key=lambda proposal: len(proposal.edit))
    evidence = f"Model-labelled by {best.by}: {best.reason} {best.check}"
    return replace(
        item, cause=best.cause or UNEXPLAINED, evidence=evidence, edit=best.edit, model_labelled=True
    )


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()
