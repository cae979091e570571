"""The benchmarks still run. How fast is for them to say."""

import subprocess
import sys

import pytest

from bench import baseline
from bench.measurement import CannotMeasure
from tests.sandbox.kinds import working
from tests.support import ROOT, public_data


@pytest.mark.heavy
def test_rows_are_selected_by_name():
    working("docker"), working("bubblewrap"), public_data("replies")
    command = [sys.executable, "-m", "bench", "probes", "grader", "soak", "imports", "--small"]
    lines = subprocess.check_output(command, cwd=ROOT, text=True).splitlines()[4:]
    assert [line.split("`")[1] for line in lines] == ["probes"] * 2 + ["grader"] * 3 + ["soak"] * 2 + [
        "imports"
    ] * 2
    assert all("imports none of them" in line for line in lines[-2:])


@pytest.mark.parametrize(("ours", "printed"), [(7, "objective: 8\n"), (7, ""), (None, "objective: 7\n")])
def test_sides_that_disagree_give_no_ratio(ours, printed):
    with pytest.raises(CannotMeasure):
        baseline.require_same([ours], [printed])
