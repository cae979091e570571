"""Real programs for RetailOpt-190, which are too large for the bundled licence, against Gurobi's answers.

A sample is checked, or all of them with RELOOP_TEST_ALL_RECORDED=1.
"""

import json
import os

import pytest

from reloop.store.folder import Results
from tests.support import public_data, reloop

WITH_QUADRATIC_CONSTRAINTS = [
    "retail_f1_base_v3",
    "retail_f2_promo_budget_v4",
    "retail_f4_demand_surge_v4",
    "retail_f4_quality_hold_v0",
    "retail_f4_quality_hold_v3",
    "retail_f6_moq_binary_v3",
    "retail_f8_reverse_logistics_v3",
]


@pytest.mark.heavy
def test_highs_gives_the_objectives_that_were_recorded_with_gurobi(tmp_path):
    replies = public_data("replies/retailopt.deepseek-v3.1.jsonl")
    benchmarks = public_data("benchmarks/RetailOpt-190.jsonl").parent
    lines = map(json.loads, replies.read_text(encoding="utf-8").splitlines())
    recorded = {line["id"]: line["reported_objective"] for line in lines}
    recorded = {name: objective for name, objective in recorded.items() if objective is not None}
    assert len(recorded) == 146
    if not os.environ.get("RELOOP_TEST_ALL_RECORDED"):
        recorded = {name: recorded[name] for name in [*WITH_QUADRATIC_CONSTRAINTS, *list(recorded)[::10]]}

    done = reloop(
        "sweep",
        f"model=replay:{replies}",
        "benchmark=retailopt190",
        "ablation=direct",
        f"ids={','.join(recorded)}",
        "sandbox=bubblewrap",
        f"out={tmp_path}",
        env={"RELOOP_DATA_DIR": str(benchmarks)},
        timeout=1800,
    )

    assert done.returncode == 0, done.stdout + done.stderr
    rows = Results(tmp_path).rows()
    assert {row.problem_id: row.objective for row in rows} == pytest.approx(recorded, rel=1e-2)
    proven = {row.problem_id: row.objective for row in rows if row.status == "optimal"}
    assert proven == pytest.approx({name: recorded[name] for name in proven}, rel=1e-4)  # the MIP gap
    assert {row.solver for row in rows} == {"highs"}
