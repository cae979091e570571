# cot with the paper's tests and repair, where the first program solves.
generation: structured
regenerations: 0
l2: threshold
