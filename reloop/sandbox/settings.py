"""How candidates are isolated and bounded."""

from dataclasses import dataclass
from typing import Literal

Kind = Literal["auto", "docker", "bubblewrap", "apptainer", "process"]
Solver = Literal["auto", "gurobi", "highs"]


@dataclass(frozen=True)
class SandboxSettings:
    kind: Kind = "auto"
    """`auto` takes the first of docker, bubblewrap and apptainer that works."""
    solver: Solver = "auto"
    """`auto` uses Gurobi where its licence allows, and HiGHS elsewhere."""
    timeout: float = 60.0
    """Seconds for each execution."""
    memory_mb: int = 2048
    """Memory for a sandbox."""
    processes: int = 64
    """Processes and threads in a sandbox."""
    disk_mb: int = 256
    """Size of the scratch folder."""
    output_kb: int = 1024
    """What one execution may print."""
    threads: int = 1
    """Solver threads, unless the program sets them; also the CPUs that a sandbox reserves."""
    seed: int = 0
    """Solver seed, unless the program sets one."""
    base_image: str | None = None
    """Any image with `python3`. Default: RELOOP_BASE_IMAGE, else the official slim Python image."""
    packages: tuple[str, ...] = ()
    """More pip requirements for the Docker image."""
    licence: str | None = None
    """Path of a Gurobi licence file to pass in. Candidates can read it."""
    network: bool = False
    """Give candidates a network, which WLS and token-server licences need."""

    def __post_init__(self) -> None:
        for name in ("timeout", "memory_mb", "processes", "disk_mb", "output_kb", "threads"):
            if not 0 < getattr(self, name) < float("inf"):
                raise ValueError(f"{name} must be above 0")
