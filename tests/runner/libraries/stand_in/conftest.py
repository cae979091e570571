import gurobipy as gp
import pytest


@pytest.fixture(scope="session")
def new_model():
    with gp.Env(params={"OutputFlag": 0, "Threads": 1, "MIPGap": 0, "DualReductions": 0}) as env:
        yield lambda: gp.Model(env=env)
