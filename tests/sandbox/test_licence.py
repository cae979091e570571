"""A user's own Gurobi licence file."""

import re
from dataclasses import replace
from pathlib import Path

import gurobipy
import pytest

from reloop.errors import InfrastructureError, SetupError
from reloop.sandbox import select
from tests.sandbox.kinds import SOLVES, run, run_all

BUNDLED = next(Path(gurobipy.__file__).parent.rglob("gurobi.lic"))
INVALID = "TYPE=NODE\nVERSION=14\nHOSTID=0\nEXPIRATION=2000-01-01\nKEY=AAAAAAAA\n"


@pytest.fixture
def licence(tmp_path):
    path = tmp_path / "my licence.lic"
    path.write_bytes(BUNDLED.read_bytes())
    return path


def test_it_is_passed_in_and_its_key_stays_out_of_the_results(sandbox, licence):
    key = re.search(r"(?m)^KEY=(\S+)", licence.read_text())[1]
    code = "import os\ntext = open(os.environ['GRB_LICENSE_FILE']).read()\nprint(text)\nraise Exception(text)"
    quoting, solving = run_all(sandbox, code, SOLVES, licence=str(licence))
    assert "KEY=[licence]" in quoting.output
    assert key not in repr(quoting)
    assert solving.objective == 7


def test_one_that_gurobi_refuses_is_never_the_programs_failure(sandbox, licence):
    licence.write_text(INVALID)
    with pytest.raises(InfrastructureError, match="licence was refused") as raised:
        run(sandbox, SOLVES, licence=str(licence))
    assert raised.value.status == "licence"


def test_it_is_tried_before_any_work(sandbox, licence):
    licence.write_text(INVALID)
    with pytest.raises(SetupError, match=r"(?s)licence was refused.*sandbox\.network=true"):
        select(replace(sandbox, licence=str(licence)))


def test_a_missing_one_is_named_rather_than_blamed_on_the_sandbox(sandbox, tmp_path):
    with pytest.raises(SetupError, match=r"^cannot read the Gurobi licence .*absent\.lic"):
        select(replace(sandbox, licence=str(tmp_path / "absent.lic")))
