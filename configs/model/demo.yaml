# Model-written replies to the demo's problems, some with planted faults. Not a model's score.
provider: replay
file: package:benchmarks/demo/replies.jsonl
