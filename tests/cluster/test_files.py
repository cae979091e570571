"""The files in cluster/, as far as they can be checked with no cluster."""

import os
import re
import shlex
import subprocess

import pytest
import ray
import yaml
from ray.autoscaler._private.util import prepare_config, validate_config
from ray.scripts.scripts import start

from reloop.config import load_sweep
from reloop.store.location import is_uri
from tests.support import ROOT


@pytest.fixture
def launcher():
    return yaml.safe_load((ROOT / "cluster/launcher.yaml").read_text())


@pytest.fixture
def job():
    documents = yaml.safe_load_all((ROOT / "cluster/rayjob.yaml").read_text())
    return next(document["spec"] for document in documents if document["kind"] == "RayJob")


def parsed(options):
    """As `ray start` reads them. Nothing is started."""
    return start.make_context("start", options).params


def test_the_launcher_file_meets_rays_schema(launcher):
    prepared = prepare_config(launcher)
    validate_config(prepared)
    assert prepared["max_workers"] == 1


def test_the_launchers_commands_are_valid(launcher):
    head, worker = (shlex.split(launcher[f"{node}_start_ray_commands"][-1]) for node in ("head", "worker"))
    assert parsed(head[2:])["head"]
    assert parsed(worker[2:])["address"] == "$RAY_HEAD_IP:6379"
    for command in launcher["setup_commands"]:
        assert load_sweep(shlex.split(command)[2:]).sandbox.kind == "docker"


def test_the_kuberay_job_is_a_sweep_that_keeps_its_results(job):
    config = load_sweep(shlex.split(job["entrypoint"].removeprefix("reloop sweep")))
    assert is_uri(config.out)
    assert config.sandbox.kind == "bubblewrap"
    assert job["rayClusterSpec"]["rayVersion"] == ray.__version__


def test_every_pod_that_may_run_a_sandbox_can_mount_its_own_proc(job):
    head, workers = job["rayClusterSpec"]["headGroupSpec"], job["rayClusterSpec"]["workerGroupSpecs"]
    for group in (head, *workers):
        options = parsed([f"--{name}={value}" for name, value in group["rayStartParams"].items()])
        pod = group["template"]["spec"]
        unmasked = pod["containers"][0]["securityContext"].get("procMount") == "Unmasked"
        assert unmasked == (pod.get("hostUsers") is False) == (group is head or options["num_cpus"] != 0)


def test_the_slurm_script_passes_its_arguments_to_a_sweep(tmp_path):
    script = ROOT / "cluster/sweep.sbatch"
    (tmp_path / "reloop").write_text('#!/bin/sh\nprintf "%s\\n" "$@"\n')
    (tmp_path / "reloop").chmod(0o755)
    examples = re.findall(r"sbatch .*sweep\.sbatch (.*)", script.read_text())
    assert len(examples) == 2
    for example in examples:
        command = ["bash", script, *shlex.split(example)]
        printed = subprocess.check_output(command, env={"PATH": f"{tmp_path}:{os.defpath}"}, text=True)
        name, *arguments = printed.splitlines()
        config = load_sweep(arguments)
        assert (name, config.sandbox.kind, config.out) == ("sweep", "apptainer", "results/nl4opt")
