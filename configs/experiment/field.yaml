# The field's table: one reply to each problem of eight sets. Pass model= for your own.
model: [optmath-32b, sirl-32b]
benchmark: [field]
ablation: [native]
