"""A Ray head on loopback for commands to join, which spares each of them starting its own."""

import os
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

from reloop.sweep.ray_start import safe_environment
from tests.sweep.watching import background, free_ports, wait_until


@contextmanager
def ray_head(*options):
    """Yields the variables under which a command joins it. `options` go to `ray start`."""
    with tempfile.TemporaryDirectory(prefix="ray-", dir="/tmp", ignore_cleanup_errors=True) as name:
        folder = Path(name)
        variables = safe_environment(folder / "home")
        port, client_port = free_ports(2)
        command = [
            *(sys.executable, "-m", "ray.scripts.scripts", "start", "--head", "--block"),
            *("--include-dashboard=false", "--disable-usage-stats", f"--temp-dir={folder}"),
            *(f"--port={port}", f"--ray-client-server-port={client_port}", "--dashboard-agent-listen-port=0"),
            *("--min-worker-port=0", "--max-worker-port=0", "--object-store-memory=200000000", *options),
        ]
        log = folder / "start.log"
        with background(command, log, env={**os.environ, **variables, "PYTHONUNBUFFERED": "1"}) as head:
            wait_until(lambda: "Ray runtime started" in log.read_text() or head.poll() is not None)
            assert head.poll() is None, log.read_text()
            yield {**variables, "RAY_ADDRESS": f"127.0.0.1:{port}"}
