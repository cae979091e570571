"""What a Ray worker runs for a sandbox task. Every new worker imports this, so it imports little."""

from reloop import sandbox
from reloop.errors import ReLoopError
from reloop.method.execution import Executions, Job
from reloop.sandbox.settings import SandboxSettings

_prepared: set[tuple[SandboxSettings, str]] = set()


def run_job(settings: SandboxSettings, job: Job, run_id: str) -> tuple[Executions | ReLoopError, str]:
    """The result or the fault, and this node's address. Ray would wrap a raised fault in a traceback."""
    from ray.util import get_node_ip_address

    try:
        # Here rather than at the start of the sweep, so that a node that joins late is served too.
        if (settings, run_id) not in _prepared:
            sandbox.prepare(settings)
            _prepared.add((settings, run_id))
        return sandbox.execute(settings, job, run_id), get_node_ip_address()
    except ReLoopError as error:
        return error, get_node_ip_address()


def clean_up(settings: SandboxSettings, run_ids: list[str]) -> None:
    for run_id in run_ids:
        sandbox.clean_up(settings, run_id)
