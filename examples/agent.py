"""Formulate first, then code, and ask again if the code does not parse.

reloop sweep model=agent:examples/agent.py:solve model.llm=claude-opus-4-6 benchmark=industryor limit=5
"""

import ast


def solve(problem, llm):
    formulation = llm(f"State the variables, objective and constraints of this problem:\n\n{problem.text}")
    task = f"{problem.text}\n\n{formulation}\n\nWrite it as a gurobipy program, in one ```python block."
    for _ in range(3):
        reply = llm(task, system="You are an expert in operations research.")
        code = reply.split("```python")[-1].split("```")[0]
        try:
            ast.parse(code)
            break
        except SyntaxError as error:
            task += f"\n\nAn earlier try did not parse: {error}"
    return reply
