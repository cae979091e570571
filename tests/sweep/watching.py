"""What a command leaves behind, and which addresses it tries."""

import ipaddress
import re
import shutil
import socket
import subprocess
import time
from contextlib import ExitStack, contextmanager, suppress

import psutil

from tests.support import missing


def on_loopback_only(command, log):
    """Wrap a command: it gets a network of its own with loopback alone, and `log` what it tried there."""
    for tool in ("unshare", "ip", "strace"):
        if not shutil.which(tool):
            missing(f"{tool} is not installed")
    isolated = ["unshare", "--net", "--map-root-user", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
    if subprocess.run([*isolated, "true"], capture_output=True).returncode:
        missing("this user cannot make a network namespace")
    calls = "trace=connect,sendto,sendmsg,sendmmsg"
    return [*isolated, "strace", "-f", "-qq", "--seccomp-bpf", "-s0", "-e", calls, "-o", str(log), *command]


def addresses_tried(log):
    """Every (address, port) in a log that `on_loopback_only` wrote."""
    found = re.findall(r'sin6?_port=htons\((\d+)\)[^"}]*"([^"]+)"', log.read_text())
    return {(address, int(port)) for port, address in found}


def outside_loopback(tried):
    """A name lookup counts too, even where the resolver is on loopback."""

    def is_loopback(text):
        address = ipaddress.ip_address(text)
        return (getattr(address, "ipv4_mapped", None) or address).is_loopback

    return {(address, port) for address, port in tried if port == 53 or not is_loopback(address)}


def wait_until(condition, seconds=120):
    """The first true value of `condition()`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.05)
    return value


def still_running(processes):
    def runs(process):
        try:
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    return [process for process in processes if runs(process)]


def free_ports(count):
    with ExitStack() as stack:
        listeners = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [listener.getsockname()[1] for listener in listeners]


@contextmanager
def background(command, log, **options):
    """A process that is ended after the block, by its id, with all that it started."""
    with log.open("wb") as output:
        process = psutil.Popen(command, stdout=output, stderr=output, stdin=subprocess.DEVNULL, **options)
    try:
        yield process
    finally:
        if process.poll() is None:
            for member in [*process.children(recursive=True), process]:
                with suppress(psutil.NoSuchProcess):
                    member.kill()
        process.wait()
