"""Tells whose memory ran out when the kernel ended a process: the sandbox's or the machine's."""

_CGROUP_V2 = ("/sys/fs/cgroup/memory.events", "oom")
_CGROUP_V1 = ("/sys/fs/cgroup/memory/memory.oom_control", "oom_kill")
_MACHINE = ("/proc/vmstat", "oom_kill")


class Shortages:
    """Those that happen from now on."""

    def __init__(self, kind: str) -> None:
        # Only a container has a cgroup to itself.
        self._own = (_CGROUP_V2, _CGROUP_V1) if kind == "docker" else ()
        self._before = {counter: _count(*counter) for counter in (*self._own, _MACHINE)}

    def in_sandbox(self) -> bool:
        return any(map(self._has_risen, self._own))

    def on_machine(self) -> bool:
        return self._has_risen(_MACHINE)

    def _has_risen(self, counter: tuple[str, str]) -> bool:
        return _count(*counter) > self._before[counter]


def _count(file: str, name: str) -> int:
    """Without pathlib or a regular expression, whose first use in a fork is slow."""
    try:
        with open(file, "rb", 0) as counters:  # noqa: PTH123
            after = (b"\n" + counters.read()).partition(f"\n{name} ".encode())[2]
    except OSError:  # each system has only some of these files
        return 0
    return int(after.partition(b"\n")[0] or 0)
