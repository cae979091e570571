provider: anthropic
id: claude-opus-4-6
max_tokens: 16384
prices:
  input: 5.0
  output: 25.0
  source: list price at release, February 2026; not checked against a bill
