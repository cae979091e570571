"""reloop sweep model=... benchmark=... ablation=cot_l1 method.function=examples/own_method.py:plan_first"""

from reloop import Stage, Workbench, find_program

SKETCH = Stage("sketch", "In words, how would you model this?\n\n$problem", lambda reply: reply.text)
WRITE = Stage("write", "$problem\n\nFollow this sketch, in one gurobipy program:\n\n$sketch", find_program)


async def plan_first(bench: Workbench):
    return await bench.ask(WRITE, sketch=await bench.ask(SKETCH))
