# cot_l1, then a verdict from a second program and a checker, and repair from the counterexample.
generation: structured
regenerations: 3
l2: cross
