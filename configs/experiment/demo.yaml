# What `reloop sweep` runs with no arguments: bundled replies, with no key or GPU.
model: [demo]
benchmark: [demo]
ablation: [direct, cot, cot_l1, full, trace, cross]
