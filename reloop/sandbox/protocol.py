"""What is said to the runner, and what its answer means."""

import base64
import json
import re
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from reloop.errors import InfrastructureError, SetupError
from reloop.method.execution import Execution, Executions, Job
from reloop.sandbox.settings import SandboxSettings

MAX_ANSWER = 512 << 20
_START_SECONDS = 60
_HEAVY_MODULES = ("numpy", "pandas", "scipy.sparse")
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
    return _START_SECONDS + len(_executions(job)) * (settings.timeout + 2)


def request(settings: SandboxSettings, job: Job, most_values: int) -> bytes:
    message = {
        **asdict(settings),
        "licence": read_licence(settings),
        "code": job.code,
        "data": job.data,
        "files": job.files,
        "solves": job.solves,
        "traced": job.traced,
        "values": most_values,
        "preload": _preload(settings, job),
        "executions": _executions(job),
    }
    return json.dumps(message).encode() + b"\n"


def _executions(job: Job) -> list[dict[str, Any]]:
    base: list[dict[str, Any]] = (
        [{"base": True, "mode": job.mode, "code": None, "edits": []}] if job.mode else []
    )
    return base + [{"base": False, **vars(probe)} for probe in job.probes]


def _preload(settings: SandboxSettings, job: Job) -> list[str]:
    modules = [name for name in _HEAVY_MODULES if re.search(rf"\b{name.partition('.')[0]}\b", job.code)]
    modes = {execution["mode"] for execution in _executions(job)}
    if "build" in modes:
        modules += ["reloop.runner.compare", "reloop.runner.outline"]
    if (settings.solver == "highs" or job.large) and (job.solves > 1 or modes != {"build"}):
        modules.append("reloop.runner.highs")
    return modules


def read_licence(settings: SandboxSettings) -> str | None:
    if settings.licence is None:
        return None
    try:
        return base64.b64encode(Path(settings.licence).expanduser().read_bytes()).decode()
    except OSError as error:
        raise SetupError(f"cannot read the Gurobi licence {settings.licence}: {error.strerror}") from error


def results(settings: SandboxSettings, job: Job, answer: Answer) -> Executions:
    lines = _without_secrets(settings, answer.stdout).split(b"\n")[:-1]
    if len(lines) != len(_executions(job)):
        cause = "passed its deadline" if answer.timed_out else "ended before its job did"
        detail = answer.stderr.decode(errors="replace").strip()[-500:]
        raise InfrastructureError(f"the {settings.kind} sandbox {cause}. {detail}".strip(), "sandbox_died")
    found = [json.loads(line) for line in lines]
    for result in found[: bool(job.mode)] + [r for r in found if r.get("permanent") is False]:
        if "refusal" in result:  # a probe that a solver can never take is only untestable
            raise InfrastructureError(str(result["refusal"]), result["status"], result["permanent"])
    executions = [_execution(result) for result in found]
    if job.mode is None:
        executions.insert(0, Execution("skipped"))
    return Executions(executions[0], tuple(executions[1:]))


def _execution(result: dict[str, Any]) -> Execution:
    try:
        return _EXECUTION.validate_python({"evidence": result.get("refusal", ""), **result})
    except ValueError:
        return Execution("runtime_error", evidence="The program interfered with the report of its result.")


def _without_secrets(settings: SandboxSettings, stdout: bytes) -> bytes:
    """A program or a solver's log may quote the licence, and results get published."""
    licence = base64.b64decode(read_licence(settings) or "")
    secret = rb"(?im)^\s*\w*(?:KEY|SECRET|PASSWORD|ACCESSID|TOKEN)\s*=\s*([\w-]{8,})"
    for value in re.findall(secret, licence):
        stdout = stdout.replace(value, b"[licence]")
    return stdout
