import pytest

from reloop.sweep.ray.start import running_ray
from tests.api_server import ApiServer
from tests.sweep.sweeping import correctly


@pytest.fixture(scope="module")
def shared_ray():
    """One Ray for all of a module's calls of `sweeping.sweep`."""
    with running_ray():
        yield


@pytest.fixture
def api(monkeypatch):
    """A server that solves the problems of `sweeping.benchmark`, with its key in the environment."""
    with ApiServer(correctly) as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        yield server
