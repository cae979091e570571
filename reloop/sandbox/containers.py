"""Runs the runner in a fresh Docker container."""

import contextlib
import functools
import threading
import time
from collections.abc import Iterator
from typing import Any

import docker
from docker.errors import DockerException
from docker.utils.socket import STDERR, STDOUT, SocketError, frames_iter

from reloop.errors import InfrastructureError, SetupError
from reloop.sandbox import image
from reloop.sandbox.protocol import MAX_ANSWER, Answer, environment
from reloop.sandbox.settings import SandboxSettings

RUN_LABEL = "reloop.run"
_FAULTS = (DockerException, OSError, SocketError)


@functools.cache
def _client() -> docker.DockerClient:
    return docker.from_env(timeout=300, max_pool_size=64)


def prepare(settings: SandboxSettings) -> None:
    try:
        _client().ping()
    except _FAULTS as error:
        raise SetupError("no Docker engine answers: start one, or give this user access to it") from error
    try:
        image.ensure(_client(), settings)
    except _FAULTS as error:
        raise SetupError(
            f"the sandbox image cannot be built from {image.base_image(settings)}"
            f" (sandbox.base_image or RELOOP_BASE_IMAGE names another): {error}"
        ) from error


def image_id(settings: SandboxSettings) -> str:
    return str(_client().images.get(image.tag(settings)).id)


def run(settings: SandboxSettings, request: bytes, seconds: float, run_id: str) -> Answer:
    try:
        with _container(settings, run_id) as identifier:
            return _exchange(identifier, request, seconds)
    except _FAULTS as error:
        raise InfrastructureError(f"Docker failed: {error}", "sandbox_died") from error


def clean_up(run_id: str) -> None:
    with contextlib.suppress(*_FAULTS):  # with the engine gone, so are its containers
        for container in _client().api.containers(all=True, filters={"label": f"{RUN_LABEL}={run_id}"}):
            _remove(container["Id"])


@contextlib.contextmanager
def _container(settings: SandboxSettings, run_id: str) -> Iterator[str]:
    api = _client().api
    # With `stdin_open` and no `detach`, input closes when we die; the runner then exits.
    identifier = api.create_container(
        image.tag(settings),
        stdin_open=True,
        user="65534:65534",
        hostname="sandbox",
        environment=environment(settings, "/opt/reloop"),
        labels={RUN_LABEL: run_id},
        use_config_proxy=False,
        network_disabled=not settings.network,
        host_config=api.create_host_config(**_limits(settings)),
    )["Id"]
    try:
        yield identifier
    finally:
        _remove(identifier)


def _limits(settings: SandboxSettings) -> dict[str, Any]:
    return {
        "auto_remove": True,
        "network_mode": "bridge" if settings.network else "none",
        "ipc_mode": "none",
        "read_only": True,
        "cap_drop": ["ALL"],
        "security_opt": ["no-new-privileges"],
        "init": False,  # the runner must be process 1
        "mem_limit": f"{settings.memory_mb}m",
        "memswap_limit": f"{settings.memory_mb}m",
        "pids_limit": settings.processes,
        "cpu_period": 100_000,
        "cpu_quota": 100_000 * settings.threads,
        "tmpfs": dict.fromkeys(("/tmp", "/dev/shm"), f"size={settings.disk_mb}m,mode=1777"),
        "log_config": {"type": "none"},
    }


def _remove(identifier: str) -> None:
    """Returns once the container is gone, whoever removes it."""
    with contextlib.suppress(*_FAULTS):
        try:
            _client().api.remove_container(identifier, force=True, v=True)
        except docker.errors.APIError as error:
            if error.status_code == 409:  # the engine is removing it already
                _client().api.wait(identifier, timeout=30, condition="removed")


def _exchange(identifier: str, request: bytes, seconds: float) -> Answer:
    api = _client().api
    stream = api.attach_socket(identifier, params={"stdin": 1, "stdout": 1, "stderr": 1, "stream": 1})
    connection = getattr(stream, "_sock", stream)
    received = {STDOUT: bytearray(), STDERR: bytearray()}
    deadline = time.monotonic() + seconds
    timer = threading.Timer(seconds, _remove, [identifier])
    timer.daemon = True
    timer.start()
    try:
        api.start(identifier)
        connection.sendall(request)
        for source, chunk in frames_iter(stream, tty=False):
            received[source] += chunk
            if len(received[source]) > MAX_ANSWER:
                break
        return Answer(
            bytes(received[STDOUT]), bytes(received[STDERR]), timed_out=time.monotonic() >= deadline
        )
    finally:
        timer.cancel()
        stream._response.close()
        connection.close()
