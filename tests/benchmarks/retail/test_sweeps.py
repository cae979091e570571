"""Real sweeps over both editions, with model-written programs as the replies."""

import re
from pathlib import Path

import pytest

from reloop.sweep.ray.start import running_ray
from tests.support import public_data, reloop
from tests.sweep.sweeping import replay, rows, sweep

pytestmark = pytest.mark.heavy

BLIND = {path.stem: path.read_text() for path in sorted((Path(__file__).parent / "blind").glob("*.py"))}
SPLIT_ORDERS = """
for p, loc, t in cells:
    m.addConstr(order[p, loc, t] == data["demand_share"][loc] * order.sum(p, "*", t))
"""


@pytest.fixture(scope="module", autouse=True)
def _one_ray():
    with running_ray():
        yield


def swept(folder, benchmark, programs):
    """The command's output, and its rows by id."""
    ended = sweep(
        replay(folder, {name: f"```python\n{code}```" for name, code in programs.items()}),
        f"benchmark={benchmark}",
        f"ids=[{','.join(programs)}]",
        "ablation=direct",
        "sandbox=process",
        f"out={folder / 'out'}",
    )
    assert ended.status == 0, ended.output
    return ended.output, {row.problem_id: row for row in rows(folder / "out")}


@pytest.mark.parametrize(
    ("benchmark", "families"),
    [("retail", ("f1", "f3", "f5", "f7")), ("retail_schema", ("f2", "f4", "f6", "f8"))],
)
def test_a_program_written_from_the_prompt_alone_reaches_the_label(tmp_path, benchmark, families):
    programs = {name: code for name, code in BLIND.items() if name.split("_")[1] in families}
    _, found = swept(tmp_path, benchmark, programs)
    assert {row.family: row.outcome for row in found.values()} == dict.fromkeys(families, "correct")
    for row in found.values():
        assert row.objective == pytest.approx(row.reference, rel=1e-9)


def test_wrong_answers_that_obey_the_published_prompt_are_counted(tmp_path, monkeypatch):
    monkeypatch.setenv("RELOOP_DATA_DIR", str(public_data("benchmarks/RetailOpt-190.jsonl").parent))
    free = BLIND["retail_f4_quality_hold_v4"]
    programs = {
        "retail_f3_storage_bottleneck_v0": free,
        "retail_f3_storage_bottleneck_v1": free.replace("m.optimize()", SPLIT_ORDERS + "m.optimize()"),
        "retail_f3_storage_bottleneck_v2": free.replace('data["cold_capacity"][loc]', "1e6"),
    }
    output, found = swept(tmp_path, "retailopt190", programs)
    assert [(found[name].outcome, found[name].matches_prompt) for name in programs] == [
        ("correct", None),
        ("wrong", True),
        ("wrong", False),
    ]
    for text in (output, reloop("report", tmp_path / "out").stdout):
        table = text.partition("Wrong, but true to the prompt")[2]
        assert re.search(r"direct\W+2\W+1\b", table), text
