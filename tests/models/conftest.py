import sys

import pytest

from tests.api_server import ApiServer
from tests.models.weights import SCRIPTED_VLLM, Weights


@pytest.fixture
def server(monkeypatch):
    """Also replaces the user's own keys and addresses, and shortens the waits between tries."""
    for name in ("ANTHROPIC_BASE_URL", "OPENAI_BASE_URL", "DEEPSEEK_API_KEY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr("reloop.models.api._FIRST_WAIT", 0.001)
    with ApiServer() as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        yield server


@pytest.fixture
def weights(tmp_path_factory, monkeypatch):
    monkeypatch.syspath_prepend(SCRIPTED_VLLM)
    yield Weights(tmp_path_factory.mktemp("weights"))
    for name in [name for name in sys.modules if name.partition(".")[0] == "vllm"]:
        del sys.modules[name]
