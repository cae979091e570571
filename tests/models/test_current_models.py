"""What today's servers refuse, leave out or cut, through both real SDKs."""

import json

import pytest

from reloop.errors import InfrastructureError, SetupError
from reloop.models.settings import Sampling
from tests.api_server import PROVIDERS, Fail, Say, in_order
from tests.models.asking import ask, ask_all
from tests.models.weights import question

both = pytest.mark.parametrize("provider", PROVIDERS)
LONG = question("Ship 120 crates from each depot, at 4.5 a mile. " * 600)


def refusing(*names, message="`{}` is deprecated for this model."):
    def script(call):
        for name in names:
            if name in call.body:
                return Fail(400, message.format(name), "invalid_request_error")
        return "a reply"

    return script


@both
@pytest.mark.parametrize(
    "message",
    [
        "`{}` is deprecated for this model.",
        "Unsupported value: '{}' does not support 0.0 with this model.",
        "Temperature must be above 0",
    ],
)
def test_a_refused_default_is_left_out_recorded_and_reported_once(server, provider, message, caplog):
    server.script = refusing("temperature", message=message)
    replies = ask_all(server.settings(provider, concurrency=1, retries=0), map(question, "abc"))
    assert [(reply.text, reply.sampling) for reply in replies] == [("a reply", {})] * 3
    assert ["temperature" in call.body for call in server.calls] == [True, False, False, False]
    assert caplog.text.count("refuses temperature") == 1


@both
def test_only_the_refused_ones_of_a_shipped_configs_values_are_left_out(server, provider):
    server.script = refusing("top_k", "top_p")
    assert ask(server.settings(provider, decoding="makers", makers=Sampling(0.6, 0.95, 20))).sampling == {
        "temperature": 0.6
    }


@both
def test_of_two_that_conflict_the_typed_one_stays(server, provider):
    server.script = refusing("temperature", message="`temperature` and `top_p` cannot both be specified")
    assert ask(server.settings(provider, top_p=0.5)).sampling == {"top_p": 0.5}


@both
def test_the_shipped_vote_goes_on_with_separate_draws(server, provider):
    server.script = refusing("temperature")
    draws = [question(temperature=0.7, vote=True, sample=sample) for sample in range(3)]
    assert [reply.sampling for reply in ask_all(server.settings(provider), draws)] == [{}] * 3
    assert len(server.answered) == 3


def test_a_refusal_of_one_value_does_not_drop_another(server):
    server.script = lambda call: (
        Fail(422, "temperature: above 0") if call.body.get("temperature") == 0 else "ok"
    )
    replies = ask_all(
        server.settings("openai", concurrency=1), [question(), question(temperature=0.7, vote=True)]
    )
    assert [reply.sampling for reply in replies] == [{}, {"temperature": 0.7}]


@both
@pytest.mark.parametrize(
    ("settings", "asked", "key"),
    [
        ({"temperature": 0}, {}, "model.temperature"),
        ({"top_p": 0.9}, {}, "model.top_p"),
        ({"top_k": 5}, {}, "model.top_k"),
        ({"decoding": "greedy"}, {}, "model.decoding"),
        ({"decoding": "makers", "makers": Sampling(0.123)}, {}, "model.makers.temperature"),
        ({"extra_body": {"temperature": 0.2}}, {}, "model.extra_body.temperature"),
        ({}, {"temperature": 0.7}, "method.temperature"),
        ({}, {"temperature": 0.9, "vote": True}, "method.temperature"),
    ],
)
def test_a_typed_value_stops_the_run_whatever_is_cached(server, provider, settings, asked, key, tmp_path):
    server.script = refusing("temperature", "top_p", "top_k")
    ask(server.settings(provider), cache=tmp_path)
    with pytest.raises(SetupError, match=f"You set {key}, which this model refuses"):
        ask(server.settings(provider, **settings), question(**asked), tmp_path)


def test_an_error_that_only_mentions_a_setting_does_not_drop_it(server):
    flagged = Fail(400, "flagged: 'oven temperature'")
    server.script = lambda call: flagged if "oven" in call.prompt else "a reply"
    with pytest.raises(InfrastructureError):
        ask_all(server.settings("openai", concurrency=1), [question("oven"), question("b"), question("c")])
    assert all("temperature" in call.body for call in server.calls if "oven" not in call.prompt)


def test_the_limits_name_and_the_temperature_are_both_mended(server):
    server.script = refusing("max_tokens", "temperature", message="Unsupported parameter: '{}'")
    ask(server.settings("openai", retries=0))
    assert server.calls[-1].body.keys() == {"model", "messages", "max_completion_tokens"}


@both
def test_an_empty_reply_is_paid_for_and_never_cached(server, provider, tmp_path):
    server.script = in_order(Say(""), Say(None, reasoning="draft"), "whole")
    with pytest.raises(InfrastructureError, match="empty"):
        ask(server.settings(provider, retries=0), cache=tmp_path)
    assert not list(tmp_path.rglob("*.json"))
    reply = ask(server.settings(provider), cache=tmp_path)
    assert (reply.text, reply.input_tokens, reply.output_tokens) == ("whole", 200, 40)


@pytest.mark.parametrize("stored", [{"text": ""}, {"text": "half read", "input_tokens": 4096}])
def test_a_faulty_reply_that_an_earlier_release_cached_is_replaced(server, tmp_path, stored):
    ask(server.settings("openai"), LONG, tmp_path)
    [entry] = tmp_path.rglob("*.json")
    entry.write_text(json.dumps({"format": 1, "reply": stored}))
    assert [ask(server.settings("openai"), LONG, tmp_path).text for _ in range(2)] == ["a reply"] * 2
    assert len(server.calls) == 2


@both
@pytest.mark.parametrize(
    "answer",
    [Say(None, "length", "draft"), Say("", output_tokens=8192), Say("", output_tokens=0, hidden_tokens=8192)],
)
def test_a_reply_that_spent_all_its_tokens_thinking_is_truncated(server, provider, answer):
    server.script = in_order(answer)
    assert (ask(server.settings(provider)).finish, len(server.calls)) == ("length", 1)


def test_so_is_one_that_the_server_reports_as_a_bad_request(server):
    server.script = in_order(Fail(400, "Could not finish: max_tokens or model output limit was reached."))
    assert ask(server.settings("openai")).finish == "length"


@both
def test_thinking_that_only_the_total_shows_is_counted(server, provider):
    server.script = in_order(Say("answer", hidden_tokens=900))
    reply = ask(server.settings(provider))
    assert (reply.input_tokens, reply.output_tokens) == (100, 920)


@both
def test_a_prompt_that_the_server_cut_is_an_error_and_is_not_cached(server, provider, tmp_path):
    server.script = in_order(Say("half read", input_tokens=4096), Say("whole", input_tokens=9000))
    with pytest.raises(InfrastructureError, match=r"4,096 tokens.*OLLAMA_CONTEXT_LENGTH") as caught:
        ask(server.settings(provider), LONG, tmp_path)
    assert (caught.value.status, caught.value.permanent) == ("prompt_cut", False)
    assert ask(server.settings(provider), LONG, tmp_path).text == "whole"


@both
def test_a_small_cut_is_told_from_a_prompt_that_happens_to_be_as_long_as_a_context(server, provider):
    asked = question("word " * 2100)
    server.script = lambda call: Say("answer", input_tokens=min(len(call.prompt.split()), 2048))
    with pytest.raises(InfrastructureError, match="only 2,048 tokens"):
        ask(server.settings(provider), asked)
    server.script = lambda call: Say(call.prompt[-5:], input_tokens=len(call.prompt.split()) - 52)
    assert ask(server.settings(provider), asked).text == "word "
