import os
import shutil

import pytest

from tests.sandbox.kinds import COLD, ISOLATING, KINDS, working


@pytest.fixture(scope="session")
def grudging_bwrap(tmp_path_factory):
    """The folder of a bwrap that leaves its child no capability, as Ubuntu's AppArmor profile does."""
    working("bubblewrap")
    folder = tmp_path_factory.mktemp("bin")
    (folder / "bwrap").write_text(f"""#!/bin/bash
exec {shutil.which("bwrap")} "${{@/#--cap-add/--cap-drop}}"
""")
    (folder / "bwrap").chmod(0o755)
    return folder


@pytest.fixture
def cold(grudging_bwrap, monkeypatch):
    monkeypatch.setenv("PATH", f"{grudging_bwrap}{os.pathsep}{os.environ['PATH']}")
    return working("bubblewrap")


def _settings(request):
    return request.getfixturevalue("cold") if request.param == COLD else working(request.param)


@pytest.fixture(params=KINDS)
def sandbox(request):
    return _settings(request)


@pytest.fixture(params=ISOLATING)
def isolating(request):
    return _settings(request)
