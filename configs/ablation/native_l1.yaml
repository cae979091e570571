# native, written again while it fails to solve.
generation: native
regenerations: 3
l2: none
