"""Sweeps submitted to two real Ray nodes. The last test kills the worker."""

import json
import os
import re
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from unittest.mock import patch

import docker
import pytest
import requests
from docker.errors import APIError

from reloop import sandbox
from reloop.errors import SetupError
from reloop.sandbox.containers import RUN_LABEL
from reloop.sandbox.settings import SandboxSettings
from tests.api_server import KEY, ApiServer
from tests.cluster.loopback import HEAD, WORKER, Cluster, own_network
from tests.support import missing, reloop
from tests.sweep.sweeping import answers, benchmark, case_of, program, replay, rows, write_lines
from tests.sweep.watching import outside_loopback, wait_until

pytestmark = pytest.mark.heavy

SLOW = "import time; time.sleep(1)"
"""Keeps a node busy for long enough that the other one is given work."""
DIRECT = ["ablation=direct", "sandbox=docker", "sandbox.timeout=600"]
RECORDED = [
    "model=replay:data/recorded.jsonl",
    "benchmark=shop.jsonl",
    "ablation=direct,cot_l1",
    "sandbox=docker",
]


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """A user's folder, whose data git ignores, with the results of a local run in `local`."""
    try:
        sandbox.prepare(SandboxSettings("docker"))  # While there is a network to build the image with.
    except SetupError as error:
        missing(str(error))
    folder = tmp_path_factory.mktemp("project")
    (folder / "data").mkdir()
    (folder / ".gitignore").write_text("data/\n*.jsonl\n")
    (folder / ".env").write_text(f"OPENAI_API_KEY={KEY}\n")
    benchmark(folder, 6)
    first = {number: program(number, SLOW) for number in range(1, 7)} | {
        2: program(99),
        3: program(3, "1 / 0"),
    }
    replies = ({"extract": "none", "generate": first[n], "regenerate": program(n)} for n in first)
    write_lines(
        folder / "data/recorded.jsonl", ({"id": n, "replies": r} for n, r in zip(first, replies, strict=True))
    )
    done = reloop(
        "sweep", *RECORDED, "out=local", cwd=folder, env={"RELOOP_CACHE_DIR": str(folder / "cache")}
    )
    assert done.returncode == 0, done.stderr
    return folder


@pytest.fixture(scope="module")
def cluster(project):
    cache = patch.dict(os.environ, RELOOP_CACHE_DIR=str(project / "cache"))
    with own_network(), cache, Cluster({"OPENAI_API_KEY": KEY}) as started:
        yield started
        tried = started.addresses_tried()
    assert tried
    assert not outside_loopback(tried)


@pytest.fixture
def submit(cluster, project):
    def run(*arguments, **variables):
        return reloop(
            "submit", f"--address={cluster.url}", *arguments, env=cluster.client | variables, cwd=project
        )

    return run


@pytest.fixture
def engine():
    with closing(docker.from_env()) as client:
        yield client.api


def ray_job(cluster, *arguments):
    command = [sys.executable, "-m", "ray.scripts.scripts", "job", *arguments]
    variables = {**os.environ, **cluster.client, "RAY_API_SERVER_ADDRESS": cluster.url}
    return subprocess.run(command, env=variables, capture_output=True, text=True, timeout=300)


def label_of(out):
    """The filter for the containers of the sweep that is starting in `out`."""
    record = wait_until(lambda: next(out.glob("runs/*.json"), None), 300)
    return {"label": f"{RUN_LABEL}={record.stem}"}


@contextmanager
def both_nodes_busy(engine, ours):
    """Hold two sandboxes still. A node runs one at a time, so one of them is the worker's."""

    def having(status):
        return engine.containers(filters={**ours, "status": status})

    def hold():
        for container in having("running"):
            with suppress(APIError):  # It has just ended.
                engine.pause(container)
        return len(having("paused")) == 2

    try:
        wait_until(hold)
        yield
    finally:
        for container in having("paused"):
            engine.unpause(container)


def test_a_job_runs_sandboxes_on_both_nodes_and_equals_a_local_run(submit, cluster, project, tmp_path):
    done = submit(*RECORDED, f"out={tmp_path}")
    assert done.returncode == 0, done.stdout + done.stderr
    found = rows(tmp_path)
    assert {(row.node, row.sandbox) for row in found} == {(HEAD, "docker"), (WORKER, "docker")}
    assert Counter(row.outcome for row in found) == {"correct": 9, "wrong": 2, "failed": 1}
    assert answers(tmp_path) == answers(project / "local")
    uploaded = {path.name for path in cluster.folder.glob("*/session_2*/*/working_dir_files/**/*")}
    assert "recorded.jsonl" in uploaded
    assert ".env" not in uploaded


def test_a_key_on_the_submitting_machine_stays_there(submit, cluster, tmp_path):
    secret = "sk-only-on-the-laptop"
    with ApiServer() as server:
        settings = [*server.arguments("openai"), "model.api_key_env=LAPTOP_KEY", "benchmark=shop.jsonl"]
        done = submit(*settings, f"out={tmp_path}", LAPTOP_KEY=secret, RELOOP_GPU_WAIT="77")
    assert done.returncode == 3
    assert "set the environment variable LAPTOP_KEY" in done.stdout
    token = {"Authorization": f"Bearer {cluster.token}"}
    on_dashboard = requests.get(f"{cluster.url}/api/jobs/", headers=token, timeout=60).text
    assert '"RELOOP_GPU_WAIT": "77"' in on_dashboard
    assert secret not in on_dashboard


def test_a_wrong_token_is_explained(submit, tmp_path):
    done = submit(*RECORDED, f"out={tmp_path}", RAY_AUTH_TOKEN="another-clusters")
    assert done.returncode == 3
    assert "wants the cluster's token" in done.stderr
    assert "Traceback" not in done.stderr


def test_a_job_submitted_without_the_wrapper_refuses_a_relative_out(cluster):
    done = ray_job(cluster, "submit", "--", "reloop", "sweep", "out=here")
    assert done.returncode == 1
    assert "out=here is relative" in done.stdout


def test_a_stopped_job_ends_cleanly(submit, cluster, engine, tmp_path):
    endless = replay(tmp_path, {1: program(1, "import time; time.sleep(999)")})
    out = tmp_path / "out"
    done = submit("--no-wait", endless, benchmark(tmp_path, 1), *DIRECT, f"out={out}")
    assert done.returncode == 0, done.stdout + done.stderr
    ours = label_of(out)
    wait_until(lambda: engine.containers(filters=ours))
    job = re.search(r"Job '(\S+)' submitted", done.stdout)[1]
    assert ray_job(cluster, "stop", job).returncode == 0
    assert json.loads(next(out.glob("runs/*.json")).read_text())["ended"]
    assert rows(out) == []
    assert engine.containers(all=True, filters=ours) == []


def test_a_worker_node_dies_and_nothing_is_lost_or_asked_again(submit, cluster, engine, tmp_path):
    calm, disturbed = tmp_path / "calm", tmp_path / "disturbed"
    with ApiServer(lambda call: program(case_of(call), SLOW)) as server, ThreadPoolExecutor() as pool:
        settings = [*server.arguments("openai"), benchmark(tmp_path, 6), *DIRECT, "cache=false"]
        assert submit(*settings, f"out={calm}").returncode == 0
        server.calls.clear()

        job = pool.submit(submit, *settings, f"out={disturbed}")
        ours = label_of(disturbed)
        wait_until(lambda: rows(disturbed))
        with both_nodes_busy(engine, ours):
            assert cluster.job_processes()
            cluster.kill_worker()
        done = job.result()

    assert done.returncode == 0, done.stdout + done.stderr
    assert [row.outcome for row in rows(disturbed)] == ["correct"] * 6
    assert answers(disturbed) == answers(calm)
    assert sorted(map(case_of, server.calls)) == [1, 2, 3, 4, 5, 6]
    assert engine.containers(all=True, filters=ours) == []
    wait_until(lambda: not cluster.job_processes(), 60)
