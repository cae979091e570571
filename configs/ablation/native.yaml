# One call in the model's own format; direct, if it has none. The paper's Base.
generation: native
regenerations: 0
l2: none
