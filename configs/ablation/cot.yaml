# Extraction, then four-stage generation. The paper's CoT.
generation: structured
regenerations: 0
l2: none
