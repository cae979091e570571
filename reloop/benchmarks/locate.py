"""Finding a benchmark's file: where the user says, in RELOOP_DATA_DIR, or by a pinned download."""

import hashlib
import os
from pathlib import Path

from reloop.benchmarks.settings import BenchmarkSettings
from reloop.errors import InputError, SetupError
from reloop.inputs import MAX_BENCHMARK, too_large
from reloop.paths import cache_dir
from reloop.terminal import notice


def sha256(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_BENCHMARK:
            raise too_large(path, MAX_BENCHMARK)
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None


def find_local(file: str) -> Path | None:
    """The file or folder as named, else under RELOOP_DATA_DIR."""
    for folder in (Path(), Path(os.environ.get("RELOOP_DATA_DIR", "")).expanduser()):
        if os.path.exists(folder / file):  # noqa: PTH110 - unlike Path's, it answers for any text
            return folder / file
    return None


def locate(settings: BenchmarkSettings) -> Path:
    file = settings.file or ""
    path = find_local(file)
    if path is None:
        if settings.url:
            return _download(settings, file)
        raise InputError(f"benchmark {settings.name}: there is no file {file}")
    if settings.sha256 and path.is_dir():
        raise InputError(f"benchmark {settings.name}: sha256 pins a file, but {path} is a folder")
    if settings.sha256 and sha256(path) != settings.sha256.lower():
        raise InputError(
            f"{path} is not the edition that {settings.name} pins: its sha256 is {sha256(path)}, not "
            f"{settings.sha256}. Move it away, or run it under its own name with benchmark={path}"
        )
    return path


def _download(settings: BenchmarkSettings, file: str) -> Path:
    import pooch

    folder = cache_dir() / "benchmarks" / str(settings.sha256)[:16]
    if settings.credit and not (folder / Path(file).name).exists():
        terms = f" Licence: {settings.licence}." if settings.licence else ""
        notice(f"{settings.name} is the work of {settings.credit}.{terms}")
    try:
        return Path(pooch.retrieve(settings.url, f"sha256:{settings.sha256}", Path(file).name, folder))
    except (OSError, ValueError) as error:
        raise SetupError(
            f"cannot download {settings.name} from {settings.url}: {error}\n"
            f"Fetch it another way, save it as {file} and set RELOOP_DATA_DIR to its folder."
        ) from None
