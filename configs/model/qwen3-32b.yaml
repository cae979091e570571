provider: vllm
id: Qwen/Qwen3-32B
max_tokens: 16384
makers: {temperature: 0.6, top_p: 0.95, top_k: 20}
concurrency: 64
vllm:
  # The weights take 61 GiB. On cards under 80 GB, raise tensor_parallel.
  tensor_parallel: 1
  context_length: 24576
  thinking: true
