provider: vllm
id: chenyitian-shanshu/SIRL-Gurobi32B
template: sirl
max_tokens: 16384
makers: {temperature: 0.5, top_p: 0.9, repetition_penalty: 1.02}
concurrency: 64
vllm:
  # The weights take 61 GiB. On cards under 80 GB, raise tensor_parallel.
  tensor_parallel: 1
  context_length: 24576
