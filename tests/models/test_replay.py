import asyncio
import json

import hypothesis
import pytest
from hypothesis import given
from hypothesis import strategies as st

from reloop.errors import InfrastructureError, InputError
from reloop.models import check_ready
from reloop.models.replay import Replay
from reloop.models.settings import ModelSettings
from tests.models.asking import ask
from tests.models.weights import question
from tests.support import public_data


@pytest.fixture
def recording(tmp_path):
    def write(*records):
        (tmp_path / "replies.jsonl").write_text("\n".join(map(json.dumps, records)))
        return ModelSettings("m", "replay", file=str(tmp_path / "replies.jsonl"))

    return write


def test_a_string_repeats_and_a_list_runs_out(recording):
    settings = recording({"id": "a", "replies": {"generate": "always", "repair": ["first", "second"]}})
    assert ask(settings, question(problem_id="a", attempt=5)).text == "always"
    assert ask(settings, question(problem_id="a", stage="repair", attempt=1)).text == "second"
    with pytest.raises(InfrastructureError, match="no repair reply 3 for problem 'a'"):
        ask(settings, question(problem_id="a", stage="repair", attempt=2))


def test_direct_falls_back_to_generate_and_no_other_stage_does(recording):
    settings = recording(
        {"id": "a", "replies": {"generate": "structured", "direct": "plain"}},
        {"id": "b", "replies": {"generate": "structured", "direct": None}},
    )
    assert [ask(settings, question(problem_id=id, stage="direct")).text for id in "ab"] == [
        "plain",
        "structured",
    ]
    with pytest.raises(InfrastructureError) as caught:
        ask(settings, question(problem_id="a", stage="regenerate"))
    assert caught.value.status == "no_reply"


@pytest.mark.parametrize(("written", "asked"), [(0, "0"), (7.0, "7"), (" 7 ", "7"), ("007", "007")])
def test_ids_may_be_numbers_and_keys_may_be_in_any_case(recording, written, asked):
    settings = recording({"ID": written, " Replies": {"Generate": ""}, "note": "ignored"})
    assert ask(settings, question(problem_id=asked)).text == ""


@pytest.mark.parametrize(
    ("record", "message"),
    [
        ({"id": 1, "replies": {}}, "line 2: the id '1' appears twice"),
        ({"replies": {}}, "line 2: `id` must be"),
        ({"id": True, "replies": {}}, "line 2: `id` must be"),
        ({"id": 2, "replies": ["text"]}, "line 2: `replies` must be an object"),
        ({"id": 2, "replies": {"generation": "x"}}, "Did you mean generate"),
        ({"id": 2, "replies": {"extract": {"a": 1}}}, "must be a string"),
        ({"id": 2, "replies": {"repair": "x", "Repair": "y"}}, "differ only in letter case"),
        ({"id": 2, "replies": {"repair": ["x" * 2_000_001]}}, "larger than the limit"),
    ],
)
def test_a_bad_line_is_named(recording, record, message):
    with pytest.raises(InputError, match=message):
        check_ready(recording({"id": "1", "replies": {}}, record))


def test_an_empty_or_absent_file_is_refused(recording):
    with pytest.raises(InputError, match="holds no replies"):
        check_ready(settings := recording())
    settings.replay_path.unlink()
    for read in (check_ready, ModelSettings.identity):
        with pytest.raises(InputError, match=r"replies\.jsonl"):
            read(settings)


def test_a_replay_is_known_by_its_content_and_never_cached(recording, tmp_path):
    settings = recording({"id": "", "replies": {}})
    before = settings.identity()
    recording({"id": "a", "replies": {"generate": "text"}})
    assert settings.identity() != before
    ask(settings, question(problem_id="a"), cache=tmp_path / "cache")
    assert not (tmp_path / "cache").exists()


@hypothesis.settings(max_examples=25)
@given(st.lists(st.text(), min_size=1, max_size=3), st.booleans())
def test_any_text_survives_the_file(tmp_path_factory, texts, escaped):
    path = tmp_path_factory.getbasetemp() / "any-text.jsonl"
    path.write_text(json.dumps({"id": 1, "replies": {"generate": texts}}, ensure_ascii=escaped), "utf-8")
    replay = Replay(path)
    requests = [question(problem_id="1", attempt=attempt) for attempt in range(len(texts))]
    assert [asyncio.run(replay.complete(request)).text for request in requests] == texts


def test_a_problems_digest_follows_its_own_replies_alone(recording):
    kept = {"id": "a", "replies": {"generate": "x"}}
    before = Replay(recording(kept).replay_path)
    after = Replay(recording(kept, {"id": "b", "replies": {"generate": "y"}}).replay_path)
    assert [before.digest(id) == after.digest(id) for id in "ab"] == [True, False]


def test_a_public_recording_is_read():
    path = public_data("replies/mamo_complex.sirl-32b.jsonl")
    record = json.loads(path.read_text("utf-8").partition("\n")[0])
    reply = ask(ModelSettings("m", "replay", file=str(path)), question(problem_id=str(record["id"])))
    assert reply.text == record["replies"]["generate"]
