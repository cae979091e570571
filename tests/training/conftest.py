import pytest

from tests.sandbox.kinds import working


@pytest.fixture(autouse=True)
def _bubblewrap():
    working("bubblewrap")
