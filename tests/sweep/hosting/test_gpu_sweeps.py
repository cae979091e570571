"""Sweeps of vLLM models on one declared but absent GPU, with a scripted engine."""

import pytest
import ray

from reloop.sweep.ray.start import running_ray
from tests.models.weights import Weights
from tests.sweep.hosting.processes import wait_until_no_model_runs
from tests.sweep.sweeping import answers, benchmark, problem, program, rows, sweep, write_lines
from tests.sweep.watching import wait_until

pytestmark = pytest.mark.heavy


@pytest.fixture(scope="module", autouse=True)
def _ray(scripted_vllm):
    with running_ray(num_gpus=1):
        yield


@pytest.fixture
def weights(tmp_path, monkeypatch):
    """Models a, b and c, in folders of those names. Their programs always find 1, 2 and 3."""
    monkeypatch.chdir(tmp_path)
    weights = Weights(tmp_path)
    for answer, name in enumerate("abc", 1):
        settings = weights.model(name, program(answer))
        (tmp_path / f"{name}.yaml").write_text(f"provider: vllm\nid: {settings.id}\n")
    yield weights
    wait_until_no_model_runs()
    wait_until(lambda: ray.available_resources().get("GPU") == 1)


def run(weights, *settings):
    return sweep(benchmark(weights.folder, 3), "sandbox=process", *settings)


def test_three_models_take_turns_on_one_gpu_and_then_need_none(weights):
    grid = "model=a.yaml,b.yaml,c.yaml", "ablation=direct,cot"
    ended = run(weights, *grid, "out=first")
    assert ended.status == 0, ended.output
    assert [(row.model, row.objective) for row in rows("first")] == [
        (name, answer) for answer, name in enumerate("abc", 1) for _ in range(6)
    ]
    story = weights.story()
    order = [name for _, name in story[::2]]
    assert sorted(order) == ["a", "b", "c"]
    assert story == [(event, name) for name in order for event in ("load", "free")]
    assert {event["gpus"] for event in weights.events("load")} == {"0"}

    assert run(weights, *grid, "out=cached", "model.all.vllm.tensor_parallel=8").status == 0
    assert (answers("cached"), weights.story()) == (answers("first"), story)


def test_a_model_that_can_never_be_placed_is_refused_before_any_other_starts(weights, api):
    models = "model=a.yaml,openai:api,b.yaml", f"model.api.base_url={api.url('openai')}"
    ended = run(weights, *models, "model.b.vllm.tensor_parallel=2", "ablation=direct", "out=out")
    assert ended.status == 3
    assert "b cannot be placed: it needs 2 GPUs on one node, and Ray has GPUs by node: 1." in ended.output
    assert (weights.story(), api.calls) == ([], [])


def test_a_dead_engine_changes_no_result(weights):
    settings = "model=a.yaml", "ablation=direct,cot", "cache=false"
    run(weights, *settings, "out=undisturbed")
    weights.doom("a", engines=1)
    ended = run(weights, *settings, "out=disturbed")
    assert (ended.status, len(weights.events("load"))) == (0, 3), ended.output
    assert answers("disturbed") == answers("undisturbed")


def test_a_prompt_beyond_the_context_is_the_models_failure_and_is_not_regenerated(weights):
    write_lines(weights.folder / "long.jsonl", [problem(1), {**problem(2), "question": "word " * 2000}])
    settings = "benchmark=long.jsonl", "ablation=cot_l1", "sandbox=process", "out=out"
    ended = sweep("model=a.yaml", "model.vllm.context_length=2000", *settings)
    assert ended.status == 0, ended.output
    assert [(row.outcome, row.status, row.regenerations) for row in rows("out")] == [
        ("correct", "optimal", 0),
        ("failed", "context_overflow", 0),
    ]
