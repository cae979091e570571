"""One call of a sandbox, whatever its kind."""

import asyncio
import os
from dataclasses import dataclass
from pathlib import Path

from reloop.errors import SetupError
from reloop.runner.job import Executions, Job
from reloop.sandbox import apptainer, bubblewrap, host, protocol
from reloop.sandbox.settings import SandboxSettings

_SWEEP_VALUES, _ALL_VALUES = 200, 1_000_000


def prepare(settings: SandboxSettings) -> None:
    """Make this machine ready for a kind of sandbox, or raise `SetupError`."""
    if settings.kind == "docker":
        if not _engine_may_exist():
            raise SetupError(
                "no Docker engine answers: there is no socket, and no other engine is configured"
            )
        from reloop.sandbox import containers  # the Docker SDK loads only where it is used

        containers.prepare(settings)
    elif settings.kind == "bubblewrap":
        bubblewrap.prepare()
    elif settings.kind == "apptainer":
        apptainer.prepare()
    else:
        host.prepare()


def _engine_may_exist() -> bool:
    """Where the SDK would look: at DOCKER_HOST, else at a context, else at the usual socket."""
    host = os.environ.get("DOCKER_HOST")
    if host:
        return not host.startswith("unix:///") or os.path.lexists(host.removeprefix("unix://"))
    contexts = Path(os.environ.get("DOCKER_CONFIG") or Path.home() / ".docker", "contexts")
    return os.path.lexists(contexts) or os.path.lexists("/var/run/docker.sock")


def execute(
    settings: SandboxSettings, job: Job, run_id: str = "", most_values: int = _SWEEP_VALUES
) -> Executions:
    """Run a job in a fresh sandbox, and wait for it."""
    if settings.kind == "auto":
        raise ValueError("select() a kind of sandbox first")
    request, seconds = protocol.request(settings, job, most_values), protocol.deadline(settings, job)
    if settings.kind == "docker":
        from reloop.sandbox import containers

        answer = containers.run(settings, request, seconds, run_id)
    elif settings.kind == "bubblewrap":
        answer = bubblewrap.run(settings, job, request, seconds)
    elif settings.kind == "apptainer":
        answer = apptainer.run(settings, job, request, seconds)
    else:
        answer = host.run(host.unisolated(settings), request, seconds)
    return protocol.results(settings, job, answer)


def clean_up(settings: SandboxSettings, run_id: str) -> None:
    """Remove one run's containers: those created but not started when their owner died remain."""
    if settings.kind == "docker" and run_id:
        from reloop.sandbox import containers

        containers.clean_up(run_id)


@dataclass(frozen=True)
class LocalSandbox:
    """Sandboxes on this machine, with no Ray."""

    settings: SandboxSettings

    async def run(self, job: Job) -> Executions:
        return await asyncio.to_thread(execute, self.settings, job, most_values=_ALL_VALUES)
