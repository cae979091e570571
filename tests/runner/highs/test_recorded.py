"""Real programs for RetailOpt-190, which are too large for the bundled licence, against Gurobi's answers."""

import json

import pytest

from reloop.store.folder import Results
from tests.support import public_data, reloop


@pytest.mark.heavy
def test_highs_gives_the_objectives_that_were_recorded_with_gurobi(tmp_path):
    replies = public_data("replies/retailopt.deepseek-v3.1.jsonl")
    benchmarks = public_data("benchmarks/RetailOpt-190.jsonl").parent
    lines = map(json.loads, replies.read_text(encoding="utf-8").splitlines())
    recorded = {line["id"]: line["reported_objective"] for line in lines}
    recorded = {name: objective for name, objective in recorded.items() if objective is not None}
    assert len(recorded) == 146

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
    assert {row.problem_id: row.objective for row in rows} == pytest.approx(recorded, rel=1e-4)
    assert {row.solver for row in rows} == {"highs"}
