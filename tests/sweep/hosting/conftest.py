import os

import pytest

from tests.models.weights import SCRIPTED_VLLM

collect_ignore = ["test_real_vllm.py"]  # `.ci/vllm` names it, in the environment that it needs.


@pytest.fixture(scope="module")
def scripted_vllm():
    """For this process, and for the workers of a Ray that starts afterwards."""
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(SCRIPTED_VLLM)
        patch.setenv("PYTHONPATH", str(SCRIPTED_VLLM), prepend=os.pathsep)
        yield
