"""One item's story as a list of parts, which the terminal and the page both show."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import unified_diff
from typing import Literal

from reloop.method.execution import Execution
from reloop.method.findings import Finding
from reloop.method.trace import Call, ProbeRecord, Repair, Review, Run
from reloop.store.row import Row
from reloop.store.story import Story

Kind = Literal["text", "data", "prompt", "reply", "code", "result", "findings", "probes", "diff"]
Tone = Literal["", "good", "warn", "bad"]

_SEVERITIES = ("fatal", "warning", "info", "untestable", "pass")
_VERDICTS: dict[str, tuple[str, Tone]] = {
    "kept": ("Repair kept", "good"),
    "rolled_back": ("Repair rolled back", "bad"),
    "unsafe": ("Repair refused as unsafe", "bad"),
    "unchanged": ("Repair changed nothing", "warn"),
}


@dataclass(frozen=True)
class Part:
    kind: Kind
    title: str
    body: str
    lead: str = ""
    """A line to read before the body."""
    tone: Tone = ""


def figure(value: float | None) -> str:
    return "none" if value is None else f"{value:.12g}"


def reference(row: Row) -> str:
    if row.no_optimum:
        return "no optimum"
    bound = "" if row.reference_bound is None else f" (bound {figure(row.reference_bound)})"
    return figure(row.reference) + bound


def parts(row: Row, story: Story) -> Iterator[Part]:
    yield Part("text", "Problem", story.text)
    if story.data is not None:
        entries = (f"{key}: {json.dumps(value, ensure_ascii=False)}" for key, value in story.data.items())
        yield Part("data", "Data", "\n".join(entries))
    programs: list[str] = []
    for step in story.steps:
        if isinstance(step, Call):
            yield from _call(step)
        elif isinstance(step, Run):
            programs.append(step.code)
            yield from _run(step, len(programs))
        elif isinstance(step, Review):
            yield from _review(step)
        else:
            yield _repair(step)
    if row.error:
        yield Part("result", f"Infrastructure error: {row.status}", row.error, tone="bad")
    elif len(programs) > 1 and row.code in programs:
        yield Part("result", f"The answer is that of program {programs.index(row.code) + 1}", "")


def _call(call: Call) -> Iterator[Part]:
    messages = "\n\n".join(f"[{message.role}]\n{message.content}" for message in call.messages)
    yield Part("prompt", f"Prompt: {call.stage}", messages)
    reply = call.reply
    used = f"{reply.input_tokens:,} tokens in, {reply.output_tokens:,} out"
    if reply.finish == "stop":
        yield Part("reply", f"Reply: {call.stage}", reply.text, used)
    else:
        yield Part("reply", f"Reply: {call.stage} (ended by {reply.finish})", reply.text, used, "bad")


def _run(run: Run, position: int) -> Iterator[Part]:
    if run.code:
        yield Part("code", f"Program {position}: {run.stage}", run.code)
    result = run.execution
    answer = f", objective {figure(result.objective)}" if result.solved else ""
    sections = {
        "Evidence": result.evidence,
        "Output": result.output,
        "Variables that are not zero": ", ".join(
            f"{name} = {figure(x)}" for name, x in result.values.items()
        ),
    }
    body = "\n\n".join(f"{name}:\n{words.rstrip()}" for name, words in sections.items() if words.strip())
    yield Part(
        "result", f"L1: {result.status}{answer}", body, _solver(result), "good" if result.solved else "bad"
    )


def _solver(result: Execution) -> str:
    numbers = {
        "solver's objective": result.solver_objective,
        "printed": result.printed_objective,
        "bound": result.bound,
    }
    facts = [f"{name} {figure(value)}" for name, value in numbers.items() if value is not None]
    return ", ".join([f"solver {result.solver}", *facts] if result.solver else facts)


def _review(review: Review) -> Iterator[Part]:
    findings = sorted(review.findings, key=lambda finding: _SEVERITIES.index(finding.severity))
    severities = [finding.severity for finding in findings]
    counts = ", ".join(f"{severities.count(name)} {name}" for name in dict.fromkeys(severities))
    tone: Tone = "warn" if {"fatal", "warning"} & set(severities) else "good" if "pass" in severities else ""
    yield Part(
        "findings", f"L2: {counts or 'nothing was tested'}", "\n".join(map(_finding, findings)), tone=tone
    )
    if review.probes:
        yield Part("probes", f"Probes: {len(review.probes)}", "\n".join(map(_probe, review.probes)))


def _finding(finding: Finding) -> str:
    lines = f" (lines {', '.join(map(str, finding.lines))})" if finding.lines else ""
    subject = " ".join(filter(None, (finding.kind, finding.path or finding.subject)))
    # Indented, so that no line of the evidence can pass for a finding.
    return f"{finding.severity.upper()} {subject}{lines}: {finding.evidence}".replace("\n", "\n    ")


def _probe(probe: ProbeRecord) -> str:
    answer = "" if probe.objective is None else f", objective {figure(probe.objective)}"
    return f"{probe.description}: {probe.status}{answer}"


def _repair(repair: Repair) -> Part:
    title, tone = _VERDICTS[repair.verdict]
    if repair.objective_after is not None:
        title += f": objective {figure(repair.objective_before)} to {figure(repair.objective_after)}"
    diff = unified_diff(repair.before.splitlines(), repair.after.splitlines(), "before", "after", lineterm="")
    return Part("diff", title, "\n".join(diff), repair.reason, tone)
