"""Builds the sandbox image. Its wheels are downloaded out here, so the build needs no network."""

import functools
import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import docker
from docker.errors import ImageNotFound
from filelock import FileLock

from reloop.errors import SetupError
from reloop.paths import cache_dir, shipped
from reloop.sandbox.packages import installed
from reloop.sandbox.settings import SandboxSettings
from reloop.sandbox.source import runner_files
from reloop.terminal import notice

_DESCRIBE = "import platform as p; print(p.python_version(), p.machine(), p.libc_ver()[1])"


def base_image(settings: SandboxSettings) -> str:
    official = f"python:{sys.version_info.major}.{sys.version_info.minor}-slim"
    return settings.base_image or os.environ.get("RELOOP_BASE_IMAGE") or official


def tag(settings: SandboxSettings) -> str:
    return _tags(base_image(settings), settings.packages)[1]


@functools.cache
def _tags(base: str, packages: tuple[str, ...]) -> tuple[str, str]:
    """By content: of the image with the packages, and of the one that adds the runner."""
    recipes = [path.read_text() for path in sorted(_recipes().glob("*Dockerfile"))]
    contents = [base, _requirements(packages), recipes]
    first, second = (
        hashlib.sha256(repr(c).encode()).hexdigest() for c in (contents, [*contents, runner_files()])
    )
    return f"reloop-packages:{first[:16]}", f"reloop-sandbox:{second[:16]}"


def _recipes() -> Path:
    return shipped("containers") / "sandbox"


def _requirements(packages: tuple[str, ...]) -> list[str]:
    """At this machine's versions, so that every kind of sandbox gives the same numbers."""
    return [*(f"{name}=={version}" for name, version in installed().items()), *packages]


def ensure(client: docker.DockerClient, settings: SandboxSettings) -> None:
    base = base_image(settings)
    with_packages, with_runner = _tags(base, settings.packages)
    if _exists(client, with_runner):
        return
    cache_dir().mkdir(parents=True, exist_ok=True)
    with FileLock(cache_dir() / "image.lock"):
        if not _exists(client, with_packages):
            notice(f"Building the sandbox image from {base}. This takes a few minutes, once.")
            _build_packages(client, base, _requirements(settings.packages), with_packages)
        if not _exists(client, with_runner):
            _build_runner(client, with_packages, with_runner)


def _exists(client: docker.DockerClient, name: str) -> bool:
    try:
        client.images.get(name)
    except ImageNotFound:
        return False
    return True


def _build_packages(client: docker.DockerClient, base: str, requirements: list[str], name: str) -> None:
    described = _describe(client, base)
    with tempfile.TemporaryDirectory(prefix="reloop-image-") as context:
        _download([*requirements, "pip"], Path(context, "wheels"), described)
        Path(context, "wheels", "requirements.txt").write_text("\n".join(requirements))
        _build(client, context, "packages.Dockerfile", base, name)


def _describe(client: docker.DockerClient, base: str) -> list[str]:
    """The versions of an image's Python and glibc, and its processor."""
    if not _exists(client, base):
        client.images.pull(base)
    container = client.containers.create(
        base, ["-c", _DESCRIBE], entrypoint="python3", network_mode="none", log_config={"type": "json-file"}
    )
    try:
        container.start()
        container.wait()
        return list(container.logs(stderr=False).decode().split())
    finally:
        container.remove(force=True)


def _download(requirements: list[str], folder: Path, described: list[str]) -> None:
    if len(described) != 3:
        raise SetupError("the base image needs glibc, as Debian and Ubuntu have: gurobipy runs on no other")
    python, machine, glibc = described
    platforms = [f"manylinux_2_{minor}" for minor in range(int(glibc.split(".")[1]), 16, -1)]
    command = [sys.executable, "-m", "pip", "download", "--quiet", "--only-binary=:all:", f"--dest={folder}"]
    command += [
        f"--python-version={python}",
        *(f"--platform={p}_{machine}" for p in [*platforms, "manylinux2014"]),
    ]
    done = subprocess.run([*command, "--", *requirements], capture_output=True, text=True, check=False)
    if done.returncode:
        raise SetupError(f"cannot download the sandbox image's packages: {done.stderr.strip()[-500:]}")


def _build_runner(client: docker.DockerClient, base: str, name: str) -> None:
    with tempfile.TemporaryDirectory(prefix="reloop-image-") as context:
        for relative, content in runner_files().items():
            path = Path(context, "runner", relative)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        _build(client, context, "runner.Dockerfile", base, name)


def _build(client: docker.DockerClient, context: str, recipe: str, base: str, name: str) -> None:
    shutil.copyfile(_recipes() / recipe, Path(context, "Dockerfile"))
    client.images.build(
        path=context, tag=name, buildargs={"BASE": base}, network_mode="none", forcerm=True, rm=True
    )
