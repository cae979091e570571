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
    command = [sys.executable, "-m", "bench", "probes", "imports", "--small"]
    lines = subprocess.check_output(command, cwd=ROOT, text=True).splitlines()[4:]
    assert [line.split("`")[1] for line in lines] == ["probes", "probes", "imports", "imports"]
    assert all("imports none of them" in line for line in lines[2:])


@pytest.mark.parametrize(("ours", "printed"), [(7, "objective: 8\n"), (7, ""), (None, "objective: 7\n")])
def test_sides_that_disagree_give_no_ratio(ours, printed):
    with pytest.raises(CannotMeasure):
        baseline.require_same([ours], [printed])
