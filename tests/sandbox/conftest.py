import pytest

from tests.sandbox.kinds import ISOLATING, KINDS, working


@pytest.fixture(params=KINDS)
def sandbox(request):
    return working(request.param)


@pytest.fixture(params=ISOLATING)
def isolating(request):
    return working(request.param)
