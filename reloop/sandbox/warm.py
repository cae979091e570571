"""Keeps this process's warm processes. Each forks one job at a time, so threads never share one."""

import atexit
import contextlib
import os
import signal
import socket
import subprocess
import threading
from typing import IO, NamedTuple

from reloop.errors import InfrastructureError
from reloop.sandbox import host
from reloop.sandbox.protocol import START_SECONDS, Answer

_KEPT_FOR_EACH_THREAD = 4
"""Idle warm processes. Programs that name different libraries need different ones."""
_ATTEMPTS = 3
_END_SECONDS = 10
_OWN_FAILURES = (*range(1, 128), 255)
"""Exit codes that do not stand for a signal."""


class Refused(Exception):
    """This machine lets no warm process make namespaces."""


class Recipe(NamedTuple):
    """Two warm processes of one recipe are alike."""

    launch: host.Launch
    template: bytes
    """A request that names the libraries to load, and holds nothing else of any job."""


class _WarmProcess:
    def __init__(self, recipe: Recipe) -> None:
        self.recipe = recipe
        self._control, theirs = socket.socketpair()
        with theirs:
            self._process = recipe.launch.start(theirs.fileno(), subprocess.STDOUT)
        self._is_loaded = False

    def is_alive(self) -> bool:
        return self._process.poll() is None

    def run(self, request: bytes, seconds: float) -> Answer:
        """Raises `OSError` if the warm process has died."""
        if not self._is_loaded:
            self._load()
        with contextlib.ExitStack() as pipes:
            with (
                _pool.lock,
                contextlib.ExitStack() as theirs,
            ):  # a fork that held their ends would hide the end
                stdin, stdout, stderr = (_pipe(mode, pipes, theirs) for mode in ("wb", "rb", "rb"))
                socket.send_fds(self._control, [b"."], [stdin.theirs, stdout.theirs, stderr.theirs])
            answer = host.exchange(stdin.ours, stdout.ours, stderr.ours, request, seconds)
        self._ask(b".", _END_SECONDS)
        return answer

    def _load(self) -> None:
        try:
            self._ask(self.recipe.template, START_SECONDS)
        except ConnectionError:
            with contextlib.suppress(subprocess.TimeoutExpired):
                said = self._process.communicate(timeout=_END_SECONDS)[0].decode(errors="replace")
                if self._process.returncode in _OWN_FAILURES:
                    raise Refused(said.strip().rpartition("\n")[2]) from None
            raise
        self._is_loaded = True

    def _ask(self, message: bytes, seconds: float) -> None:
        """The reply says that it is idle, and that nothing of the last job is left."""
        self._control.settimeout(seconds)
        self._control.sendall(message)
        if not self._control.recv(1):
            raise ConnectionError("it has ended")

    def end(self) -> None:
        self.disown()
        try:
            self._process.wait(2)
        except subprocess.TimeoutExpired:
            os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()

    def disown(self) -> None:
        """It ends once nobody holds its socket."""
        assert self._process.stdout
        self._control.close()
        self._process.stdout.close()
        self._process.poll()  # in a fork, this learns that there is no child to wait for


class _Pipe(NamedTuple):
    ours: IO[bytes]
    theirs: int


def _pipe(mode: str, ours: contextlib.ExitStack, theirs: contextlib.ExitStack) -> _Pipe:
    reader, writer = os.pipe()
    near, far = (reader, writer) if mode == "rb" else (writer, reader)
    theirs.callback(os.close, far)
    return _Pipe(ours.enter_context(os.fdopen(near, mode, 0)), far)


class _Pool:
    def __init__(self) -> None:
        self.lock = threading.RLock()
        self.refusals: dict[Recipe, str] = {}
        self._idle: list[_WarmProcess] = []
        """The longest idle comes first."""
        self._busy: set[_WarmProcess] = set()
        self._most_busy = 0

    def take(self, recipe: Recipe) -> _WarmProcess:
        with self.lock:
            alike = [process for process in self._idle if process.recipe == recipe and process.is_alive()]
            if alike:
                self._idle.remove(alike[-1])
            process = alike[-1] if alike else _WarmProcess(recipe)
            self._busy.add(process)
            self._most_busy = max(self._most_busy, len(self._busy))
            return process

    def give_back(self, process: _WarmProcess) -> None:
        with self.lock:
            self._busy.remove(process)
            self._idle.append(process)
        self.trim(_KEPT_FOR_EACH_THREAD * self._most_busy)

    def discard(self, process: _WarmProcess) -> None:
        process.end()
        with self.lock:
            self._busy.remove(process)

    def trim(self, kept: int) -> None:
        with self.lock:
            while len(self._idle) > kept:
                self._idle.pop(0).end()

    def after_fork(self) -> None:
        """A fork of the owner starts its own, and must not keep the owner's alive."""
        for process in (*self._idle, *self._busy):
            process.disown()
        self._idle, self._busy, self._most_busy = [], set(), 0
        self.lock = threading.RLock()


_pool = _Pool()
if hasattr(os, "register_at_fork"):  # on Windows, `select` has to be reached to say that no sandbox works
    os.register_at_fork(
        before=lambda: _pool.lock.acquire(),
        after_in_parent=lambda: _pool.lock.release(),
        after_in_child=_pool.after_fork,
    )


def run(recipe: Recipe, request: bytes, seconds: float) -> Answer:
    """If a warm process dies, the job starts again in another."""
    for _ in range(_ATTEMPTS):
        if recipe in _pool.refusals:
            raise Refused(_pool.refusals[recipe])
        process = None
        try:
            process = _pool.take(recipe)
            answer = process.run(request, seconds)
        except BaseException as error:
            if process:
                _pool.discard(process)
            if isinstance(error, Refused):
                _pool.refusals[recipe] = str(error)
            if not isinstance(error, OSError):
                raise
            fault = error
        else:
            _pool.give_back(process)
            return answer
    raise InfrastructureError(f"the warm sandbox failed {_ATTEMPTS} times: {fault}", "sandbox_died")


def refusal(recipe: Recipe) -> str | None:
    return _pool.refusals.get(recipe)


@atexit.register
def end_idle() -> None:
    _pool.trim(0)
