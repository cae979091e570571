"""What our code asks of an engine. The engine is scripted; `.ci/vllm` runs a real one."""

import sys

import pytest

from reloop.errors import SetupError
from reloop.models.settings import ModelSettings, Sampling
from tests.models.asking import ask, ask_all
from tests.models.weights import question


def test_settings_reach_the_engine(weights):
    vllm = {"tensor_parallel": 2, "context_length": 99, "revision": "abc", "engine": {"enforce_eager": True}}
    ask(weights.model("m", vllm={**vllm, "thinking": False}, max_tokens=7))
    load, request = weights.events("load", "request")
    assert load["arguments"] == {
        "model": str(weights.folder / "m"),
        "revision": "abc",
        "tokenizer_revision": "abc",
        "dtype": "bfloat16",
        "max_model_len": 99,
        "tensor_parallel_size": 2,
        "distributed_executor_backend": "mp",
        "disable_log_stats": True,
        "enforce_eager": True,
    }
    assert request["prompt"]["chat_template_kwargs"] == {
        "add_generation_prompt": True,
        "enable_thinking": False,
    }
    assert request["parameters"]["max_tokens"] == 7


@pytest.mark.parametrize(
    ("settings", "sampling"),
    [
        ({"makers": Sampling(0.5, top_k=20)}, (0, None)),
        ({"makers": Sampling(0.5, top_k=20), "decoding": "makers"}, (0.5, 20)),
        ({"decoding": "makers"}, (0.7, 5)),
    ],
)
def test_greedy_is_the_default_and_the_makers_decoding_one_setting_away(weights, settings, sampling):
    ask(weights.model("m", **settings))
    parameters = weights.events("request")[0]["parameters"]
    assert (parameters["temperature"], parameters.get("top_k")) == sampling


def test_each_draw_has_its_own_seed_on_every_engine(weights):
    draws = [question(), question(sample=1), question(repeat=1), question("another")]
    for _ in range(2):
        ask_all(weights.model("m", temperature=1), draws)
    seeds = [event["parameters"]["seed"] for event in weights.events("request")]
    assert (len(set(seeds)), seeds[:4]) == (4, seeds[4:])


def test_a_cached_model_is_not_loaded_again(weights, tmp_path):
    settings = weights.model("m", vllm={"context_length": 2})
    requests = [question("short"), question("far too long")]
    assert ask_all(settings, requests, tmp_path) == ask_all(settings, requests, tmp_path)
    assert weights.story() == [("load", "m"), ("free", "m")]


def test_weights_that_cannot_be_loaded_stop_the_run(weights):
    with pytest.raises(SetupError, match=r"Could not load m: FileNotFoundError"):
        ask(ModelSettings("m", "vllm", str(weights.folder / "absent")))


def test_an_absent_vllm_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "vllm", None)
    with pytest.raises(SetupError, match="`vllm` extra"):
        ask(ModelSettings("m", "vllm", "id"))
