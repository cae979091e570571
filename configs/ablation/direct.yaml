# One call that returns a program.
generation: direct
regenerations: 0
l2: none
