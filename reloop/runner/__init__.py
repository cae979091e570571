"""What executes inside a sandbox. It imports no other part of ReLoop."""
