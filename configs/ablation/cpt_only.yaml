# full, testing constraints alone.
generation: structured
regenerations: 3
l2: threshold
opt: false
