# full, with the tester that compares built models in place of thresholds.
generation: structured
regenerations: 3
l2: trace
