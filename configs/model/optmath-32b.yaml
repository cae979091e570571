provider: vllm
id: Aurora-Gem/OptMATH-Qwen2.5-32B-Instruct
template: optmath
max_tokens: 8192
makers: {temperature: 0.8}
concurrency: 64
vllm:
  # The weights take 61 GiB. On cards under 80 GB, raise tensor_parallel.
  tensor_parallel: 1
  context_length: 24576
