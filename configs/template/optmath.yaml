# The shape of OptMATH's training prompt, in this project's words. For the exact text, copy this
# file and pass model.template=FILE.
system: You are an expert in operations research who writes gurobipy programs.
user: |
  Model the optimization problem below, and solve it with a Python program that uses gurobipy.

  # Question:
  {problem}

  # Instructions:
  1. Give the whole program in a single block that opens with ```python and closes with ```.
  2. Import what the program needs, so that it runs as it stands.
  3. Call the Gurobi model `model`, and solve it with `model.optimize()`.

  # Response:
