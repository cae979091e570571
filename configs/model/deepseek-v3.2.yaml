# The paper's model, which DeepSeek's own API no longer serves. The id stays, so that no other model is
# scored under this name. Point base_url, id and api_key_env at a server that holds deepseek-ai/DeepSeek-V3.2.
provider: openai
id: deepseek-v3.2
base_url: https://api.deepseek.com
api_key_env: DEEPSEEK_API_KEY
max_tokens: 8192
prices:
  input: 0.28
  output: 0.42
  source: DeepSeek's list price of December 2025, unverified; set your server's own
