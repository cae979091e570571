- id: reloop-verify
  name: reloop verify
  description: Runs each changed optimization script in a sandbox, and warns of faults that still solve.
  entry: reloop verify --only-models
  language: python
  types_or: [python, jupyter]
  require_serial: true
