"""One problem's access to the models and the sandbox. Whatever passes through is recorded."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from reloop.method.chat import ChatModel, Message, Reply, Request, Stage
from reloop.method.execution import Execution, Job, Sandbox
from reloop.method.problem import Problem
from reloop.method.program import Program
from reloop.method.replies import NoProgram
from reloop.method.settings import Method
from reloop.method.trace import Call, Run, Step


@dataclass
class Workbench:
    problem: Problem
    method: Method
    model: ChatModel
    sandbox: Sandbox
    verifier: ChatModel | None = None
    repeat: int = 0
    steps: list[Step] = field(default_factory=list)
    _asked: Counter[Stage] = field(default_factory=Counter)

    async def ask(self, stage: Stage, prompt: str, system: str = "", sample: int = 0) -> Reply:
        messages = (*[Message("system", system)] * bool(system), Message("user", prompt))
        temperature = self.method.temperature if stage in ("direct", "generate") else None
        vote = self.method.samples > 1
        request = Request(
            messages, self.problem.id, stage, self._asked[stage], sample, self.repeat, temperature, vote
        )
        self._asked[stage] += 1
        model = self.verifier if self.verifier and stage in ("constraints", "objective") else self.model
        reply = await model.complete(request)
        self.steps.append(Call(stage, messages, reply))
        return reply

    async def run(self, stage: Stage, found: str | NoProgram, data: dict[str, Any] | None) -> Program:
        """L1."""
        if isinstance(found, NoProgram):
            program = Program("", data, Execution(found.status, evidence=found.evidence))
        else:
            program = Program(found, data, (await self.sandbox.run(Job(found, data))).base)
        self.steps.append(Run(stage, program.code, program.result))
        return program
