# The most common objective of three samples. Three is about what full costs in the paper.
generation: direct
regenerations: 0
l2: none
samples: 3
temperature: 0.7
