"""Asks for a program: the first, or another after one has failed."""

from typing import Any

from reloop.method.chat import Stage
from reloop.method.program import Program
from reloop.method.prompts import render
from reloop.method.replies import NoProgram, find_object, find_program
from reloop.method.sketch import sketch
from reloop.method.workbench import Workbench

Data = dict[str, Any] | None


async def gather_data(bench: Workbench) -> Data:
    """What programs will find in `data`. Without any, they are self-contained."""
    if bench.problem.data is not None or bench.method.generation != "structured":
        return bench.problem.data
    return find_object(await bench.ask("extract", render("extract", problem=bench.problem.text)))


async def generate(bench: Workbench, data: Data, sample: int = 0) -> Program:
    problem, method = bench.problem, bench.method
    stage: Stage = "generate" if method.generation == "structured" else "direct"
    if stage == "direct" and problem.prompt and not _is_native(bench):
        found = find_program(await bench.ask(stage, problem.prompt, sample=sample))
    else:
        found = await ask_for_program(bench, stage, statement(bench), data, sample)
    return await bench.run(stage, found, data)


async def regenerate(bench: Workbench, failed: Program, attempt: int) -> Program:
    # The attempt's number keeps a greedy model, or the cache, from giving the same reply for ever.
    task = render(
        "regenerate",
        problem=statement(bench),
        attempt=attempt,
        program=fenced(failed.code) if failed.code else "It gave no program.",
        status=failed.result.status,
        evidence=failed.result.evidence,
    )
    return await bench.run(
        "regenerate", await ask_for_program(bench, "regenerate", task, failed.data), failed.data
    )


async def ask_for_program(
    bench: Workbench, stage: Stage, task: str, data: Data, sample: int = 0
) -> str | NoProgram:
    """Set the task in the format that the method generates in."""
    numbers = render("without_data") if data is None else render("with_data", data=sketch(data))
    template = bench.method.template
    if template and _is_native(bench):
        if data is not None and not bench.problem.prompt:
            task = f"{task}\n\n{numbers}"
        prompt, system = template.user.replace("{problem}", task), template.system
    else:
        staged = bench.method.generation == "structured" and stage != "repair"
        frame = "generate" if staged else "direct"
        prompt, system = render(frame, problem=task, numbers=numbers, rules=render("rules")), ""
    return find_program(await bench.ask(stage, prompt, system, sample))


def statement(bench: Workbench) -> str:
    """A tuned model's template asks nothing about data or output, so a benchmark's own prompt stays."""
    return (_is_native(bench) and bench.problem.prompt) or bench.problem.text


def fenced(code: str) -> str:
    return f"```python\n{code.rstrip()}\n```"


def _is_native(bench: Workbench) -> bool:
    return bench.method.generation == "native" and bench.method.template is not None
