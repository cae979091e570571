"""Chooses a sandbox that works on this machine, and says what results depend on."""

import platform
import sys
from dataclasses import replace
from typing import Any

from reloop.errors import InfrastructureError, SetupError
from reloop.runner.job import Job
from reloop.sandbox.packages import SOLVERS, installed
from reloop.sandbox.protocol import read_licence
from reloop.sandbox.running import execute, prepare
from reloop.sandbox.settings import SandboxSettings
from reloop.sandbox.source import runner_digest
from reloop.terminal import notice

_TRIAL = "import gurobipy as gp\nm = gp.Model()\nm.addVar(lb=1, obj=1)\nm.optimize()\n"
_NO_ISOLATION = "limits and a clean environment, but no isolation from your files or network"


class LicenceError(SetupError):
    """The sandbox works, but Gurobi does not start in it."""


def select(settings: SandboxSettings, *, bundled: bool = False) -> SandboxSettings:
    """Settle `auto` and prove the sandbox with a solve. Only `bundled` programs may fall back to none."""
    if sys.platform == "win32":
        raise SetupError("ReLoop's sandboxes need Linux or macOS: on Windows, use WSL")
    read_licence(settings)  # an unreadable one is no reason to try another kind
    if settings.kind != "auto":
        check(settings)
        notice(f"Sandbox: {settings.kind}" + (f" ({_NO_ISOLATION})" if settings.kind == "process" else ""))
        return settings
    reasons = []
    for candidate in (replace(settings, kind="docker"), replace(settings, kind="bubblewrap")):
        try:
            check(candidate)
        except LicenceError:
            raise
        except SetupError as error:
            reasons.append(f"\n  {error}")
        else:
            notice(f"Sandbox: {candidate.kind}{''.join(reasons)}")
            return candidate
    if bundled:
        notice(f"No isolating sandbox works, so the bundled programs run without one.{''.join(reasons)}")
        return select(replace(settings, kind="process"))
    raise SetupError(
        f"no sandbox can isolate the code here.{''.join(reasons)}\n"
        f"Install Docker or bubblewrap, or pass sandbox=process to run it with {_NO_ISOLATION}."
    )


def check(settings: SandboxSettings) -> None:
    """Raise `SetupError` unless this kind of sandbox solves a small model."""
    try:
        prepare(settings)
        trial = execute(replace(settings, timeout=60), Job(_TRIAL)).base
    except (InfrastructureError, SetupError) as error:
        if getattr(error, "status", None) == "licence":
            raise LicenceError(
                f"{error}\nA licence tied to one machine fails in a sandbox; WLS needs sandbox.network=true."
            ) from error
        raise SetupError(f"{settings.kind} does not work: {error}") from error
    if trial.objective != 1:
        raise SetupError(f"{settings.kind} does not work: a trial solve failed. {trial.evidence}")


def identity(settings: SandboxSettings) -> dict[str, Any]:
    """What can change a result. The kind of sandbox cannot, so a sweep may resume under another."""
    limits = ("timeout", "memory_mb", "processes", "disk_mb", "output_kb", "packages")
    return {
        "runner": {"source": runner_digest(), **{name: getattr(settings, name) for name in limits}},
        "solver": {
            "name": settings.solver,
            "threads": settings.threads,
            "seed": settings.seed,
            "own_licence": settings.licence is not None,
            **{name: version for name, version in installed().items() if name in SOLVERS},
        },
    }


def versions(settings: SandboxSettings) -> dict[str, str]:
    if settings.kind != "docker":
        return {"sandbox": settings.kind, "python": platform.python_version()}
    from reloop.sandbox import containers, image

    names = {"base_image": image.base_image(settings), "image": image.tag(settings)}
    return {"sandbox": "docker", **names, "image_id": containers.image_id(settings)}
