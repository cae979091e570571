"""What every source of replies promises, with the disk cache and without it."""

import json

import pytest

from reloop.errors import InfrastructureError
from reloop.models.settings import ModelSettings
from tests.api_server import PROVIDERS, Fail, Say
from tests.models.asking import ask, ask_all
from tests.models.weights import question

LIVE = (*PROVIDERS, "vllm")
AWKWARD = " ```python\r\nx = '\u00e9\U0001f600\x1b[31m'\n```\n\n"


@pytest.fixture(params=["disk", "no disk"])
def cache(request, tmp_path):
    return tmp_path / "replies" if request.param == "disk" else None


@pytest.fixture
def saying(server, weights, tmp_path):
    """A source that answers problem 7 with this text, or fails if there is none."""

    def build(source, text):
        if source == "vllm":
            return weights.model("m", reply=text, finish=None if text else "abort")
        if source == "replay":
            (tmp_path / "replies.jsonl").write_text(json.dumps({"id": "7", "replies": {"generate": text}}))
            return ModelSettings("m", "replay", file=str(tmp_path / "replies.jsonl"))
        server.script = lambda call: text or Fail(500)
        return server.settings(source, retries=0)

    return build


@pytest.mark.parametrize("source", [*LIVE, "replay"])
def test_the_text_arrives_unchanged_for_every_caller(saying, source, cache):
    replies = ask_all(
        saying(source, AWKWARD), [question(f"q{n % 2}", problem_id="7") for n in range(4)], cache
    )
    assert [(reply.text, reply.finish) for reply in replies] == [(AWKWARD, "stop")] * 4


@pytest.mark.parametrize("source", [*LIVE, "replay"])
def test_a_failure_is_an_exception_and_is_not_remembered(saying, source, cache):
    with pytest.raises(InfrastructureError) as caught:
        ask(saying(source, None), question(problem_id="7"), cache)
    assert not caught.value.permanent
    assert ask(saying(source, "now it works"), question(problem_id="7"), cache).text == "now it works"


@pytest.mark.parametrize("source", [*PROVIDERS, "replay"])
def test_half_a_surrogate_pair_is_replaced(saying, source, cache):
    assert ask(saying(source, "a\ud83db"), question(problem_id="7"), cache).text == "a?b"


@pytest.mark.parametrize("source", LIVE)
def test_a_token_limit_is_reported_with_the_tokens(server, weights, source, cache):
    server.script = lambda call: Say("one two", "length", input_tokens=3, output_tokens=2)
    settings = (
        weights.model("m", "one two three", max_tokens=2) if source == "vllm" else server.settings(source)
    )
    reply = ask(settings, question("a long question"), cache)
    assert (reply.text, reply.finish, reply.input_tokens, reply.output_tokens) == ("one two", "length", 3, 2)
    assert reply.seconds > 0


@pytest.mark.parametrize("source", LIVE)
def test_an_overlong_prompt_has_its_own_finish(server, weights, source, cache):
    messages = {
        "anthropic": "prompt is too long: 210000 tokens > 200000 maximum",
        "openai": "This model's maximum context length is 8 tokens. Your messages have 9.",
    }
    server.script = lambda call: Fail(400, messages[source], "invalid_request_error")
    settings = weights.model("m", vllm={"context_length": 8}) if source == "vllm" else server.settings(source)
    reply = ask(settings, question("word " * 9), cache)
    assert (reply.text, reply.finish, reply.output_tokens) == ("", "context_overflow", 0)
