"""Runs the runner with this machine's Python, and says what of the machine an isolated one may see."""

import compileall
import contextlib
import functools
import os
import selectors
import site
import subprocess
import sys
import time
from pathlib import Path
from typing import IO, NamedTuple

from reloop.errors import InfrastructureError
from reloop.sandbox.protocol import MAX_ANSWER, Answer, environment
from reloop.sandbox.settings import SandboxSettings
from reloop.sandbox.source import INSIDE, PACKAGE

MOUNT = "/opt/reloop"
# -S: no start-up hooks of the installed packages, which are slow and may point anywhere.
RUNNER = (str(Path(sys._base_executable).resolve()), "-S", "-P", "-m", "reloop.runner")  # type: ignore[attr-defined]
_SYSTEM = ("/usr", "/bin", "/lib", "/lib64", "/etc/ld.so.cache", "/etc/alternatives")
_NETWORK = ("/etc/resolv.conf", "/etc/hosts", "/etc/nsswitch.conf", "/etc/ssl/certs", "/etc/pki/tls/certs")


class Launch(NamedTuple):
    command: tuple[str, ...]
    variables: tuple[tuple[str, str], ...]
    """Its whole environment."""

    def start(self, stdin: int, stderr: int) -> subprocess.Popen[bytes]:
        try:
            return subprocess.Popen(
                self.command,
                env=dict(self.variables),
                cwd="/",
                stdin=stdin,
                stdout=subprocess.PIPE,
                stderr=stderr,
                start_new_session=True,
            )
        except OSError as error:
            raise InfrastructureError(f"cannot start the sandbox: {error}", "sandbox_died") from error


class View(NamedTuple):
    """All read-only, and mounted in this order."""

    shown: list[str]
    """Some may not exist."""
    hidden: list[str]
    runner: list[tuple[str, str]]
    """Each folder, and where it appears."""


@functools.cache
def prepare() -> None:
    for name in INSIDE:
        compileall.compile_dir(PACKAGE / name, quiet=2)  # a sandbox cannot store bytecode for the next


def package_folders() -> tuple[str, ...]:
    folders = [*site.getsitepackages(), site.getusersitepackages()]
    return tuple(entry for entry in sys.path if entry in folders or entry.endswith("-packages"))


def variables(settings: SandboxSettings, root: str, packages: tuple[str, ...]) -> tuple[tuple[str, str], ...]:
    return tuple((environment(settings, os.pathsep.join([root, *packages])) | {"PATH": os.defpath}).items())


def view(settings: SandboxSettings, packages: tuple[str, ...]) -> View:
    python = {sys.base_prefix, str(Path(sys.base_prefix).resolve()), *packages}
    hidden = []
    # A ReLoop in there holds benchmarks' labels and, beside a submitted job's copy, another runner.
    for copy in sorted({PACKAGE, *(Path(folder, "reloop") for folder in packages)}):
        if copy.is_dir() and any(copy.is_relative_to(folder) for folder in python):
            hidden.append(str(copy))
    runner = [(str(PACKAGE / name), f"{MOUNT}/reloop/{name}") for name in INSIDE]
    return View([*_SYSTEM, *(_NETWORK if settings.network else ()), *sorted(python)], hidden, runner)


def warm_runner(settings: SandboxSettings) -> tuple[str, ...]:
    return (*RUNNER, "--warm", "--network") if settings.network else (*RUNNER, "--warm")


def unisolated(settings: SandboxSettings) -> Launch:
    return Launch(RUNNER, variables(settings, str(PACKAGE.parent), package_folders()))


def run(launch: Launch, request: bytes, seconds: float) -> Answer:
    process = launch.start(subprocess.PIPE, subprocess.PIPE)
    assert process.stdin and process.stdout and process.stderr
    try:
        return exchange(process.stdin, process.stdout, process.stderr, request, seconds)
    finally:
        _end(process)


def exchange(
    stdin: IO[bytes], stdout: IO[bytes], stderr: IO[bytes], request: bytes, seconds: float
) -> Answer:
    """Unlike `communicate`, this leaves standard input open: the runner stops when it closes."""
    deadline, unsent = time.monotonic() + seconds, memoryview(request)
    received = {stdout.fileno(): bytearray(), stderr.fileno(): bytearray()}
    os.set_blocking(stdin.fileno(), False)
    with selectors.PollSelector() as selector:
        selector.register(stdin.fileno(), selectors.EVENT_WRITE)
        for descriptor in received:
            selector.register(descriptor, selectors.EVENT_READ)
        while selector.get_map() and time.monotonic() < deadline:
            for key, _ in selector.select(deadline - time.monotonic()):
                if key.fd in received:
                    chunk = os.read(key.fd, 1 << 16)
                    received[key.fd] += chunk
                    is_done = not chunk or len(received[key.fd]) > MAX_ANSWER
                else:
                    unsent = _write_some(key.fd, unsent)
                    is_done = not unsent
                if is_done:
                    selector.unregister(key.fd)
        output, errors = map(bytes, received.values())
        return Answer(output, errors, timed_out=bool(selector.get_map()))


def _write_some(descriptor: int, content: memoryview) -> memoryview:
    """What is left to write."""
    try:
        return content[os.write(descriptor, content) :]
    except BrokenPipeError:
        return content[:0]


def _end(process: subprocess.Popen[bytes]) -> None:
    for pipe in (process.stdin, process.stdout, process.stderr):
        with contextlib.suppress(BrokenPipeError):
            assert pipe
            pipe.close()
    try:
        process.wait(2)  # time for the runner to end its candidate
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()
