"""A Ray cluster whose nodes are processes of this machine, in a network that has loopback alone."""

import ctypes
import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import psutil

from reloop.sweep.ray.start import safe_environment
from tests.support import missing
from tests.sweep.watching import addresses_tried, background, free_ports, wait_until

HEAD, WORKER = "127.0.0.2", "127.0.0.3"
_CLONE_NEWNET = 0x40000000
# With several nodes allowed, each Ray process looks up its route to a public address. So they are
# allowed only in `ray start` itself, which would turn the worker away, and it is spared the look-up.
_RAY = """
from ray._private import ray_constants, services
from ray.scripts import scripts
ray_constants.ENABLE_RAY_CLUSTER = True
services.node_ip_address_from_perspective = lambda address=None: "127.0.0.1"
scripts.get_ray_client_dependency_error = lambda: "unused, and its server ends a head that starts slowly"
scripts.main()
"""


@contextmanager
def own_network():
    """Move this thread, and so the threads and processes that it starts, into a new network."""
    for tool in ("ip", "strace"):
        if not shutil.which(tool):
            missing(f"{tool} is not installed")
    libc = ctypes.CDLL(None)
    with Path("/proc/thread-self/ns/net").open() as before:
        if libc.unshare(_CLONE_NEWNET):
            missing("this user cannot make a network namespace")
        try:
            subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
            yield
        finally:
            assert libc.setns(before.fileno(), _CLONE_NEWNET) == 0


class Cluster(ExitStack):
    """A head and a worker with one CPU each. Enter it inside `own_network`. Only the head gets `keys`."""

    def __init__(self, keys):
        super().__init__()
        self._keys = keys

    def __enter__(self):
        # In /tmp, because a socket's path is short.
        self.folder = Path(self.enter_context(tempfile.TemporaryDirectory(prefix="ray-", dir="/tmp")))
        self._variables = safe_environment(self.folder / "home")
        self._variables["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        port, dashboard = free_ports(2)
        self.url = f"http://{HEAD}:{dashboard}"
        self.token = Path(self._variables["RAY_AUTH_TOKEN_PATH"]).read_text()
        self.client = {"RAY_AUTH_TOKEN": self.token}
        """All that a user's machine needs in order to submit."""
        head = ["--head", f"--port={port}", f"--dashboard-host={HEAD}", f"--dashboard-port={dashboard}"]
        try:
            self._start(HEAD, head, self._keys)
            self._worker = self._start(WORKER, [f"--address={HEAD}:{port}"], {})
        except BaseException:
            self.close()
            raise
        return self

    def kill_worker(self):
        """As a power cut would: no process of the node gets to clean up."""
        for process in [*self._worker.children(recursive=True), self._worker]:
            with suppress(psutil.NoSuchProcess):
                process.kill()

    def job_processes(self):
        """Drivers, actors and workers, which all run in their job's working folder."""
        return [
            process
            for process in psutil.process_iter(["cwd"])
            if (cwd := Path(process.info["cwd"] or "/")).is_relative_to(self.folder)
            and "working_dir_files" in cwd.parts
        ]

    def addresses_tried(self):
        return {found for log in self.folder.glob("*.calls") for found in addresses_tried(log)}

    def _start(self, address, options, keys):
        name = self.folder / address.rpartition(".")[2]
        command = [
            *("strace", "-f", "-qq", "--seccomp-bpf", "-e", "trace=connect", "-o", f"{name}.calls"),
            *(sys.executable, "-c", _RAY, "start", "--block", "--disable-usage-stats"),
            *(f"--node-ip-address={address}", f"--temp-dir={name}", "--num-cpus=1"),
            *(f"--dashboard-agent-listen-port={free_ports(1)[0]}", "--object-store-memory=200000000"),
            *("--min-worker-port=0", "--max-worker-port=0", *options),
        ]
        log = Path(f"{name}.log")
        variables = {
            **os.environ,
            **self._variables,
            **keys,
            "PYTHONUNBUFFERED": "1",
            "RAY_worker_niceness": "0",
        }
        node = self.enter_context(background(command, log, env=variables, cwd=self.folder))
        wait_until(lambda: "Ray runtime started" in log.read_text() or node.poll() is not None)
        assert node.poll() is None, log.read_text()
        return node
