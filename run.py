#!/usr/bin/env python3
"""Sets ReLoop up in .venv on first use, and runs it. This needs nothing but Python.

python3 run.py sweep [key=value ...]   any reloop command
python3 run.py test [pytest options]   the quick tests
python3 run.py bench [rows]            the speed measurements
"""

import hashlib
import os
import platform
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / "bin" / "python"
MODULES = {"test": ["pytest", "-n", "2", "--dist", "loadfile"], "bench": ["bench"]}


def succeeds(*command: object) -> bool:
    # Standard output belongs to the command that follows, which may print JSON.
    return subprocess.run([str(word) for word in command], stdout=sys.stderr, check=False).returncode == 0


def set_up() -> None:
    stamp = ENVIRONMENT / "installed-from"
    wanted = hashlib.sha256(os.fsencode(ROOT) + (ROOT / "pyproject.toml").read_bytes()).hexdigest()
    if stamp.exists() and stamp.read_text() == wanted:
        return
    print(f"Installing ReLoop into {ENVIRONMENT}. This takes a few minutes, once.", file=sys.stderr)
    if not (ENVIRONMENT / "bin" / "pip").exists() and not succeeds(sys.executable, "-m", "venv", ENVIRONMENT):
        sys.exit("Python could not make a virtual environment. On Debian and Ubuntu, install python3-venv.")
    if not succeeds(
        PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "-e", f"{ROOT}[test]"
    ):
        sys.exit("The installation failed; pip's message is above.")
    stamp.write_text(wanted)


def main() -> None:
    if not (3, 11) <= sys.version_info[:2] <= (3, 14) or os.name != "posix":
        sys.exit("ReLoop needs Python 3.11 to 3.14, on Linux or macOS. On Windows, use WSL.")
    if (sys.platform, platform.machine()) == ("darwin", "x86_64"):
        sys.exit("Ray has no wheels for Intel Macs. On Apple silicon, use an arm64 Python; else use Linux.")
    set_up()
    command, *arguments = sys.argv[1:] or ["--help"]
    if command in MODULES:
        os.chdir(ROOT)
    os.environ["PATH"] = f"{PYTHON.parent}{os.pathsep}{os.environ.get('PATH', os.defpath)}"
    os.execv(PYTHON, [str(PYTHON), "-m", *MODULES.get(command, ["reloop", command]), *arguments])


if __name__ == "__main__":
    main()
