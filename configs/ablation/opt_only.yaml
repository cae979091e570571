# full, testing objective terms alone.
generation: structured
regenerations: 3
l2: threshold
cpt: false
