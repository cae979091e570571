"""The kinds of sandbox, and small programs to run in them."""

import textwrap
from dataclasses import replace
from functools import cache

import pytest

from reloop.errors import SetupError
from reloop.runner.job import Job, Probe
from reloop.sandbox import execute
from reloop.sandbox.choice import check
from reloop.sandbox.settings import SandboxSettings
from tests.support import missing

DOCKER = pytest.param("docker", marks=pytest.mark.heavy)  # its image takes minutes to build
APPTAINER = pytest.param("apptainer", marks=pytest.mark.heavy)
COLD = "cold"
"""Bubblewrap on a machine that refuses a warm process."""
ISOLATING = ["bubblewrap", pytest.param(COLD, marks=pytest.mark.heavy), APPTAINER, DOCKER]
KINDS = ["process", *ISOLATING]

SOLVES = "import gurobipy as gp\nm = gp.Model()\nm.addVar(lb=7, obj=1, name='x')\nm.optimize()\n"
TOO_LARGE = "import gurobipy as gp\nm = gp.Model()\nm.addVars(2500, lb=2, obj=1)\nm.optimize()\n"


@cache
def _fault(kind):
    try:
        check(SandboxSettings(kind))
    except SetupError as error:
        return str(error)
    return None


def working(kind):
    """The settings of a kind of sandbox that this machine has to offer."""
    if fault := _fault(kind):
        missing(fault)
    return SandboxSettings(kind)


def run(settings, code, **limits):
    return execute(replace(settings, **limits), Job(textwrap.dedent(code))).base


def run_all(settings, *programs, **limits):
    """The programs one after another in one sandbox, as a job's base and probes are."""
    first, *others = map(textwrap.dedent, programs)
    done = execute(replace(settings, **limits), Job(first, probes=tuple(Probe(code=c) for c in others)))
    return [done.base, *done.probes]
