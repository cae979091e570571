"""What is said to the runner, and what its answer means."""

import json
import pickle
import re
from dataclasses import dataclass, fields, replace
from pathlib import Path

from pydantic import TypeAdapter

from reloop.errors import InfrastructureError, SetupError
from reloop.runner import preload
from reloop.runner.job import Execution, Executions, Job, RunnerLimits, RunnerRequest
from reloop.sandbox.settings import SandboxSettings

MAX_ANSWER = 512 << 20
START_SECONDS = 60
_EXECUTION = TypeAdapter(Execution)


@dataclass(frozen=True)
class Answer:
    stdout: bytes
    stderr: bytes
    timed_out: bool = False


def environment(settings: SandboxSettings, python_path: str) -> dict[str, str]:
    """All that a sandbox's environment holds."""
    threads = str(settings.threads)
    return {
        "PYTHONPATH": python_path,
        "PYTHONHASHSEED": "0",  # sets iterate alike in every run, so models are built alike
        "PYTHONUTF8": "1",
        "PYTHONDONTWRITEBYTECODE": "1",
        "OMP_NUM_THREADS": threads,
        "OPENBLAS_NUM_THREADS": threads,
        "MALLOC_ARENA_MAX": "2",  # arenas count against the limit on address space
        "ARROW_DEFAULT_MEMORY_POOL": "system",  # as would the gigabyte that pandas has Arrow reserve
    }


def deadline(settings: SandboxSettings, job: Job) -> float:
    """Seconds after which a sandbox is ended from outside, should the runner fail to."""
    return START_SECONDS + len(job.runs) * (settings.timeout + 2)


def request(settings: SandboxSettings, job: Job, most_values: int) -> bytes:
    """Only this direction is pickled: nothing that comes out of a sandbox is trusted."""
    # Through JSON, so that no two places in the data share a list, which a probe would change in both.
    job = replace(job, data=json.loads(json.dumps(job.data)))
    return pickle.dumps(
        RunnerRequest(job, _limits(settings), read_licence(settings), most_values), protocol=5
    )


def template(settings: SandboxSettings, job: Job) -> bytes:
    """What a warm process may know of a job: its libraries, its limits, and whether it has a licence."""
    licence = None if settings.licence is None else b""
    return pickle.dumps(RunnerRequest(preload.template(job), _limits(settings), licence, 0), protocol=5)


def _limits(settings: SandboxSettings) -> RunnerLimits:
    return RunnerLimits(**{field.name: getattr(settings, field.name) for field in fields(RunnerLimits)})


def read_licence(settings: SandboxSettings) -> bytes | None:
    if settings.licence is None:
        return None
    try:
        return Path(settings.licence).expanduser().read_bytes()
    except OSError as error:
        raise SetupError(f"cannot read the Gurobi licence {settings.licence}: {error.strerror}") from error


def results(settings: SandboxSettings, job: Job, answer: Answer) -> Executions:
    lines = _without_secrets(settings, answer.stdout).split(b"\n")[:-1]
    if len(lines) != len(job.runs):
        cause = "passed its deadline" if answer.timed_out else "ended before its job did"
        detail = answer.stderr.decode(errors="replace").strip()[-500:]
        raise InfrastructureError(f"the {settings.kind} sandbox {cause}. {detail}".strip(), "sandbox_died")
    executions = [_execution(line) for line in lines]
    if job.mode is None:
        executions.insert(0, Execution("skipped"))
    for number, execution in enumerate(executions):
        # A probe that a solver can never take is only untestable.
        if execution.refusal == "transient" or (execution.refusal and number == 0):
            raise InfrastructureError(execution.evidence, execution.status, execution.refusal == "permanent")
    return Executions(executions[0], tuple(executions[1:]))


def _execution(line: bytes) -> Execution:
    try:
        return _EXECUTION.validate_python(json.loads(line))
    except ValueError:
        return Execution("runtime_error", evidence="The program interfered with the report of its result.")


def _without_secrets(settings: SandboxSettings, stdout: bytes) -> bytes:
    """A program or a solver's log may quote the licence, and results get published."""
    secret = rb"(?im)^\s*\w*(?:KEY|SECRET|PASSWORD|ACCESSID|TOKEN)\s*=\s*([\w-]{8,})"
    for value in re.findall(secret, read_licence(settings) or b""):
        stdout = stdout.replace(value, b"[licence]")
    return stdout
