import pytest

from reloop.benchmarks.load import read_benchmark
from reloop.benchmarks.retail import published
from tests.support import public_data


@pytest.fixture(scope="session")
def published_items():
    benchmark = published.adapt(read_benchmark(public_data("benchmarks/RetailOpt-190.jsonl")))
    return {item.problem.id: item for item in benchmark.items}
