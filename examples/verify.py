"""Checks a gurobipy script. This needs no language model. Arguments are settings, such as sandbox=docker."""

import sys
from pathlib import Path

import reloop

result = reloop.verify(
    Path(__file__).with_name("bakery.py"),
    checks=[reloop.Check("flour", "capacity"), reloop.Check("oven_hours", "capacity")],
    settings=sys.argv[1:],
)
print(f"{result.status}: {result.objective}, with {result.coverage.tested} parameters tested")
for finding in result.faults:
    print(finding.evidence)
