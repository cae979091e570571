"""A first command against a server that behaves like a current model."""

import json

import pytest

from tests.api_server import ApiServer, Fail, Say
from tests.support import public_data, reloop
from tests.sweep.sweeping import rows

pytestmark = pytest.mark.heavy


def current_model(questions, replies):
    """Refuses `temperature`, thinks, and first answers every third problem with nothing."""
    been_empty = set()

    def script(call):
        if "temperature" in call.body:
            return Fail(400, "`temperature` is deprecated for this model.", "invalid_request_error")
        [number] = [number for number, text in enumerate(questions) if text.strip() in call.prompt]
        tokens = {"input_tokens": len(call.prompt) // 4, "reasoning": "```python\nprint('a draft')\n```"}
        if number % 3 == 0 and number not in been_empty:
            been_empty.add(number)
            return Say("", **tokens)
        # The recorded program reads `data`, which a direct prompt does not supply.
        data, program = replies[str(number)]
        return Say(f"```python\ndata = {data!r}\n{program}```", **tokens)

    return script


def recorded():
    replies = {}
    for line in public_data("replies/mamo_complex.claude-opus-4-5.jsonl").read_text().splitlines()[:20]:
        record = json.loads(line)
        extract, generate = (record["replies"][stage] for stage in ("extract", "generate"))
        data = json.JSONDecoder().raw_decode(extract[extract.index("{") :])[0]
        replies[str(len(replies))] = data, generate.rpartition("```python\n")[2].partition("```")[0]
    return replies


@pytest.mark.parametrize(
    ("provider", "ablation", "draws"), [("anthropic", "direct", 1), ("openai", "vote", 3)]
)
def test_twenty_real_problems_finish_with_no_error(tmp_path, provider, ablation, draws):
    problems = public_data("benchmarks/MAMO_ComplexLP_fixed.jsonl")
    questions = [json.loads(line)["en_question"] for line in problems.read_text().splitlines()[:20]]
    with ApiServer(current_model(questions, recorded())) as server:
        command = [
            "benchmark=mamo_complex",
            "limit=20",
            f"ablation={ablation}",
            "sandbox=process",
            f"out={tmp_path}",
        ]
        environment = {**server.environment, "RELOOP_DATA_DIR": str(problems.parent)}
        done = reloop("sweep", *server.arguments(provider), *command, env=environment)
    assert done.returncode == 0, done.stdout + done.stderr
    assert done.stderr.count("refuses temperature") == 1
    found = rows(tmp_path)
    assert [(row.status, row.sampling) for row in found] == [("optimal", "{}")] * 20
    assert len(server.answered) == 20 * draws + 7
