import json
import re

import pytest

from reloop.benchmarks.load import read_benchmark
from reloop.benchmarks.retail import edition, labels, reference
from reloop.benchmarks.retail.instances import instance
from reloop.benchmarks.retail.mechanisms import MECHANISMS, is_integer, switched_on
from reloop.benchmarks.retail.solving import bracket
from reloop.benchmarks.scoring import score
from reloop.errors import SetupError
from tests.benchmarks.retail.samples import shop
from tests.support import reloop


@pytest.fixture(scope="module")
def ours():
    return edition.benchmark("retail", embedded=True)


@pytest.mark.parametrize("flags", [(), ("--schema-only",)])
def test_a_generated_file_loads_as_the_very_same_benchmark(tmp_path, flags):
    out = tmp_path / "new" / "retail.jsonl"
    assert reloop("retail", "generate", "--out", out, *flags).returncode == 0
    assert read_benchmark(out) == edition.benchmark("retail", embedded=not flags)
    assert [path.name for path in out.parent.iterdir()] == ["retail.jsonl"]


def test_a_new_instance_is_solved_for_its_own_label(ours):
    data = instance("retail_f2_ultra_fresh", seed=3)
    row = json.loads(edition.generated_line("retail_f2_ultra_fresh", data, embedded=True))
    assert row["answer"] == pytest.approx(bracket(data).objective)
    assert row["answer"] not in {item.label.value for item in ours.items}


def test_a_label_is_not_used_for_changed_data(monkeypatch):
    changed = instance("retail_f1_base") | {"periods": 19}
    monkeypatch.setattr(edition, "instances", lambda: [("retail_f1_base", changed)])
    with pytest.raises(SetupError, match="retail_f1_base_v0 was computed from other data"):
        edition.benchmark("retail", embedded=True)


def test_only_integer_labels_are_intervals_and_they_reject_a_model_without_the_rule(ours):
    assert len(ours.items) == 190
    intervals = [item for item in ours.items if item.label.bound is not None]
    assert intervals == [item for item in ours.items if is_integer(item.problem.data)]
    assert len(intervals) == 15
    for item in intervals:
        label, data = item.label, item.problem.data
        assert 0.95 * label.value < label.bound < label.value
        assert score("time_limit", (label.bound + label.value) / 2, label) == "correct"
        (rule,) = (mechanism for mechanism in switched_on(data) if mechanism.integer)
        assert score("optimal", bracket(rule.removed_from(data)).objective, label) == "wrong"


def test_the_published_v0_labels_score_as_correct(ours, published_items):
    originals = [item for item in ours.items if item.problem.id.endswith("_v0")]
    outcomes = [score("optimal", published_items[i.problem.id].label.value, i.label) for i in originals]
    assert outcomes == ["correct"] * 38


def test_a_statement_has_a_rule_for_exactly_the_parameters_that_matter(ours):
    optional = {check.path for mechanism in MECHANISMS for check in mechanism.checks}
    for item in ours.items:
        named = set(re.findall(r"`([\w.]+)", item.problem.text.partition("## Data")[0]))
        required = {check.path for check in reference.checks(item.problem.data)}
        assert required <= named
        assert not (optional - required) & named


def test_one_format_embeds_the_data_and_the_other_names_every_field(ours):
    for full, bare in zip(ours.items, edition.benchmark("retail_schema", embedded=False).items, strict=True):
        data = full.problem.data
        assert json.loads(re.search(r"```json(.*)```", full.problem.text, re.DOTALL)[1]) == data
        shape = bare.problem.text.partition("## Data")[2]
        assert not re.search(r"\d", shape)
        assert {*data, *data["costs"], *data["constraints"], *data["network"]} <= set(
            re.findall(r"\w+", shape)
        )


def test_solve_prints_status_and_objective(tmp_path):
    path = tmp_path / "shop.json"
    path.write_text(json.dumps(shop([10], {"constraints.pack_size": 4})), encoding="utf-8-sig")
    assert reloop("retail", "solve", path).stdout.startswith("status: optimal\nobjective: 122.0\n")
    result = json.loads(reloop("retail", "solve", path, "--json").stdout)
    assert result == {"status": "optimal", "objective": 122, "bound": pytest.approx(122)}


def test_solve_names_a_faulty_field(tmp_path):
    path = tmp_path / "shop.json"
    path.write_text(json.dumps(shop([10], {"costs.waste.milk": -1})))
    result = reloop("retail", "solve", path, "--json")
    assert (result.returncode, result.stdout) == (2, "")
    assert "costs.waste.milk" in result.stderr


def test_generate_refuses_a_path_that_cannot_be_written(tmp_path):
    (tmp_path / "file").touch()
    result = reloop("retail", "generate", "--seed", 1, "--out", tmp_path / "file" / "retail.jsonl")
    assert result.returncode == 2
    assert "cannot write" in result.stderr


@pytest.mark.heavy
def test_the_shipped_continuous_labels_are_recomputed(ours):
    for item in ours.items:
        if item.label.bound is None:
            assert labels.computed(item.problem.data)["objective"] == pytest.approx(
                item.label.value, rel=1e-8
            )
