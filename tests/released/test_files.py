"""A results folder and a reply cache that release 0.1.0 (commit 2fa5740) wrote.

It ran the command in `run` against `in_stages` on loopback, which answered the plain prompt of problem 3 with
nothing. The one edit since is that the cache's path in `runs/` is relative. Never write them again.
"""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

from reloop.store.folder import Results
from tests.api_server import ApiServer
from tests.support import reloop
from tests.sweep.staged import in_stages
from tests.sweep.sweeping import case_of, correctly, rows, sweep

WRITTEN = Path(__file__).parent / "written"
PORT = 28741  # The address is part of the fingerprint and of the cache's key.


def assert_holds(found, stored):
    """Later releases may add fields, but lose none that has a value."""
    if isinstance(stored, dict):
        for name, value in stored.items():
            if value not in (None, {}, []):
                assert_holds(found[name] if isinstance(found, dict) else getattr(found, name), value)
    elif isinstance(stored, list):
        for one, other in zip(found, stored, strict=True):
            assert_holds(one, other)
    else:
        assert found == stored


@pytest.mark.parametrize("table", [True, False], ids=["from the table", "from the items"])
def test_the_folder_opens_whole(tmp_path, table):
    folder = shutil.copytree(WRITTEN / "folder", tmp_path / "folder")
    if not table:
        (folder / "results.arrow").unlink()
    results = Results(str(folder))
    found = {(row.ablation, row.problem_id): row for row in results.rows()}
    items = [json.loads(path.read_text()) for path in folder.glob("items/*/*.json")]
    assert len(found) == len(items) == 9
    kinds = set()
    for item in items:
        row = found[item["row"]["ablation"], item["row"]["problem_id"]]
        assert_holds(row, item["row"])
        assert_holds(results.story(row), item["story"])
        kinds |= {step.kind for step in results.story(row).steps}
    assert kinds == {"call", "run", "review", "repair"}
    assert_holds(results.cells(), json.loads((folder / "sweep.json").read_text())["cells"])
    assert [run["spent"]["calls"] for run in results.runs()] == [18]


def test_report_and_show_read_it(tmp_path):
    report = reloop("report", WRITTEN / "folder", "--html", tmp_path / "page.html")
    assert (report.returncode, "66.7" in report.stdout) == (0, True), report.stderr
    story = reloop("show", WRITTEN / "folder", "2")
    assert (story.returncode, "m.addConstr" in story.stdout) == (0, True), story.stderr


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(WRITTEN, tmp_path / "written"))
    with ApiServer(lambda call: correctly(call) if is_plain(call) else in_stages(call), None, PORT) as server:
        yield server


def is_plain(call):
    return call.prompt.strip().startswith("Case ")


def run(server, *arguments):
    """The server is asked again only for the empty reply, and for prompts that have since been reworded."""
    command = [
        "model.template=plain.txt",
        "benchmark=shop.jsonl",
        "ablation=native,full,trace",
        "sandbox=process",
    ]
    ended = sweep(*server.arguments("openai"), *command, *arguments)
    assert ended.status == 0, ended.output
    assert [case_of(call) for call in server.calls if is_plain(call)] == [3]
    old = Results(WRITTEN / "folder")
    for row in old.rows():
        prompts = [
            step.messages[-1].content
            for step in old.story(row).steps
            if step.kind == "call" and step.reply.text
        ]
        assert not any(call.body["messages"][-1]["content"] in prompts for call in server.calls)


@pytest.mark.usefixtures("shared_ray")
def test_the_cache_answers(server):
    run(server, "cache=replies", "out=new")
    assert [row.outcome for row in rows("new")] == ["correct"] * 9


@pytest.mark.usefixtures("shared_ray")
def test_the_folder_resumes_without_the_cache(server):
    run(server, "cache=false", "out=folder")
    assert list(pd.read_feather("folder/results.arrow").outcome) == ["correct"] * 9
    [earlier] = Path("folder/earlier").iterdir()
    assert rows(earlier) == rows(WRITTEN / "folder")
    for item in WRITTEN.glob("folder/items/*/*.json"):
        assert (earlier / item.relative_to(WRITTEN / "folder")).read_bytes() == item.read_bytes()
