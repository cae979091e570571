"""Starts the warm process under Apptainer. It needs no image, as it sees this machine's Python."""

import csv
import functools
import hashlib
import io
import os
import shutil
from pathlib import Path

from reloop.errors import InfrastructureError, SetupError
from reloop.paths import cache_dir
from reloop.runner.job import Job
from reloop.sandbox import host, protocol, warm
from reloop.sandbox.protocol import Answer
from reloop.sandbox.settings import SandboxSettings

_OPTIONS = ("--userns", "--containall", "--no-init", "--no-eval", "--hostname", "sandbox", "--cwd", "/")
_NOT_MOUNTED = "home,cwd,hostfs,bind-paths,sys,tmp"
"""A cluster's own `bind-paths` are its shared file systems."""
_EMPTY = "empty"
_FOLDERS = ("dev", "proc", "tmp", _EMPTY)


def prepare() -> None:
    if not shutil.which("apptainer"):
        raise SetupError("apptainer is not on the PATH (on a cluster, try `module load apptainer`)")
    host.prepare()


def run(settings: SandboxSettings, job: Job, request: bytes, seconds: float) -> Answer:
    launch = _launch(settings, shutil.which("apptainer") or "apptainer", host.package_folders())
    try:
        return warm.run(warm.Recipe(launch, protocol.template(settings, job)), request, seconds)
    except warm.Refused as error:
        raise InfrastructureError(f"the apptainer sandbox does not start: {error}", "sandbox_died") from error


@functools.lru_cache(32)
def _launch(settings: SandboxSettings, program: str, packages: tuple[str, ...]) -> host.Launch:
    view = host.view(settings, packages)
    mounts = [(path, path) for path in view.shown if Path(path).exists()] + view.runner
    root = _root(mounts)
    mounts += [(str(root / _EMPTY), path) for path in view.hidden]
    arguments = [program, "--quiet", "--nocolor", "exec", *_OPTIONS, "--no-mount", _NOT_MOUNTED]
    if not settings.network:
        arguments += ["--net", "--network", "none"]
    for source, target in mounts:
        arguments += ["--mount", _read_only(source, target)]
    variables = [f"{name}={value}" for name, value in host.variables(settings, host.MOUNT, packages)]
    arguments += [str(root), "/usr/bin/env", "-i", *variables, *host.warm_runner(settings), "--unshare"]
    return host.Launch(tuple(arguments), (("PATH", os.defpath),))


def _root(mounts: list[tuple[str, str]]) -> Path:
    """The container: a folder that holds only the places to mount on."""
    root = cache_dir() / "apptainer" / hashlib.sha256(repr(mounts).encode()).hexdigest()[:16]
    try:
        for folder in _FOLDERS:
            (root / folder).mkdir(parents=True, exist_ok=True)
        for source, target in mounts:
            place = root / target.lstrip("/")
            if Path(source).is_dir():
                place.mkdir(parents=True, exist_ok=True)
            else:
                place.parent.mkdir(parents=True, exist_ok=True)
                place.touch()
    except OSError as error:
        raise SetupError(f"cannot write {root} (RELOOP_CACHE_DIR names another place): {error}") from error
    return root


def _read_only(source: str, target: str) -> str:
    """Apptainer reads a mount as a line of CSV."""
    line = io.StringIO()
    csv.writer(line, lineterminator="").writerow(["type=bind", f"src={source}", f"dst={target}", "ro"])
    return line.getvalue()
