# The paper's ReLoop.
generation: structured
regenerations: 3
l2: threshold
