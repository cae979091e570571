"""Runs the runner with this machine's Python: as a plain process, or under bubblewrap."""

import compileall
import contextlib
import os
import selectors
import shutil
import site
import subprocess
import sys
import time
from pathlib import Path

from reloop.errors import InfrastructureError, SetupError
from reloop.sandbox.protocol import MAX_ANSWER, Answer, environment
from reloop.sandbox.settings import SandboxSettings
from reloop.sandbox.source import INSIDE, PACKAGE

_SYSTEM = ("/usr", "/bin", "/lib", "/lib64", "/etc/ld.so.cache", "/etc/alternatives")
_NETWORK = ("/etc/resolv.conf", "/etc/hosts", "/etc/nsswitch.conf", "/etc/ssl/certs", "/etc/pki/tls/certs")
_NOBODY = "65534"
_MOUNT = "/opt/reloop"


def prepare(settings: SandboxSettings) -> None:
    if settings.kind == "bubblewrap" and not shutil.which("bwrap"):
        raise SetupError("bwrap is not installed (the package is called bubblewrap; Linux only)")
    for name in INSIDE:
        compileall.compile_dir(PACKAGE / name, quiet=2)  # a sandbox cannot store bytecode for the next


def run(settings: SandboxSettings, request: bytes, seconds: float) -> Answer:
    # -S: no start-up hooks of the installed packages, which are slow and may point anywhere.
    command = [str(Path(sys._base_executable).resolve()), "-S", "-P", "-m", "reloop.runner"]  # type: ignore[attr-defined]
    root = str(PACKAGE.parent)
    if settings.kind == "bubblewrap":
        command, root = [*_bubblewrap(settings), *command], _MOUNT
    # Even bwrap gets a clean environment, or the host's would be readable in /proc.
    variables = environment(settings, os.pathsep.join([root, *_package_folders()])) | {"PATH": os.defpath}
    pipe = subprocess.PIPE
    try:
        process = subprocess.Popen(
            command, env=variables, cwd="/", stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True
        )
    except OSError as error:
        raise InfrastructureError(f"cannot start the sandbox: {error}", "sandbox_died") from error
    try:
        return _exchange(process, request, time.monotonic() + seconds)
    finally:
        _end(process)


def _package_folders() -> list[str]:
    folders = [*site.getsitepackages(), site.getusersitepackages()]
    return [entry for entry in sys.path if entry in folders or entry.endswith("-packages")]


def _bubblewrap(settings: SandboxSettings) -> list[str]:
    arguments = [shutil.which("bwrap") or "bwrap", "--unshare-all", "--unshare-user", "--as-pid-1"]
    arguments += ["--uid", _NOBODY, "--gid", _NOBODY, "--cap-drop", "ALL", "--hostname", "sandbox"]
    arguments += ["--die-with-parent", "--new-session", "--proc", "/proc", "--dev", "/dev"]
    for temporary in ("/tmp", "/dev/shm"):  # before the mounts of Python, which may lie under /tmp
        arguments += ["--size", str(settings.disk_mb << 20), "--perms", "1777", "--tmpfs", temporary]
    if settings.network:
        arguments.append("--share-net")
    python = {sys.base_prefix, str(Path(sys.base_prefix).resolve()), *_package_folders()}
    for path in (*_SYSTEM, *(_NETWORK if settings.network else ()), *sorted(python)):
        arguments += ["--ro-bind-try", path, path]
    # A ReLoop in there holds benchmarks' labels and, beside a submitted job's copy, another runner.
    for copy in sorted({PACKAGE, *(Path(folder, "reloop") for folder in _package_folders())}):
        if copy.is_dir() and any(copy.is_relative_to(folder) for folder in python):
            arguments += ["--tmpfs", str(copy), "--remount-ro", str(copy)]
    for name in INSIDE:
        arguments += ["--ro-bind", str(PACKAGE / name), f"{_MOUNT}/reloop/{name}"]
    return [*arguments, "--remount-ro", "/dev", "--remount-ro", "/", "--"]


def _exchange(process: subprocess.Popen[bytes], request: bytes, deadline: float) -> Answer:
    """Unlike `communicate`, this leaves standard input open: the runner stops when it closes."""
    assert process.stdin and process.stdout and process.stderr
    received = {process.stdout.fileno(): bytearray(), process.stderr.fileno(): bytearray()}
    with contextlib.suppress(BrokenPipeError):
        process.stdin.write(request)
        process.stdin.flush()
    with selectors.DefaultSelector() as selector:
        for descriptor in received:
            selector.register(descriptor, selectors.EVENT_READ)
        while selector.get_map() and time.monotonic() < deadline:
            for key, _ in selector.select(deadline - time.monotonic()):
                chunk = os.read(key.fd, 1 << 20)
                received[key.fd] += chunk
                if not chunk or len(received[key.fd]) > MAX_ANSWER:
                    selector.unregister(key.fd)
        stdout, stderr = map(bytes, received.values())
        return Answer(stdout, stderr, timed_out=bool(selector.get_map()))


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
