# cot, written again while it fails to solve.
generation: structured
regenerations: 3
l2: none
