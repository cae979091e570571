# native with L1, the paper's tests and repair.
generation: native
regenerations: 3
l2: threshold
