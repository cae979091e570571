# DeepSeek's own API names no version: `deepseek-chat` meant V3.2 when the paper was written, and
# DeepSeek moves the name to newer models. To be sure of V3.2, point base_url, id and api_key_env
# at a server that holds deepseek-ai/DeepSeek-V3.2.
provider: openai
id: deepseek-chat
base_url: https://api.deepseek.com
api_key_env: DEEPSEEK_API_KEY
max_tokens: 8192
prices:
  input: 0.28
  output: 0.42
  source: list price at release, December 2025, without cache hits; not checked against a bill
