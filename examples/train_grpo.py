"""A few steps of GRPO with ReLoop's reward, small enough for a CPU: `pip install trl`, then run this."""

import tempfile

from datasets import Dataset
from trl import GRPOConfig, GRPOTrainer

from reloop.rewards import trl_reward

PROBLEM = "Buy {demand} tons. Supplier x has 12 tons at $2 and y any amount at $3. Write a gurobipy program."
WORKED = """\
```python
import gurobipy as gp
m = gp.Model()
x = m.addVar(ub=12, obj=2)
y = m.addVar(obj=3)
m.addConstr(x + y >= 20)
m.optimize()
```"""


def row(demand):
    """So small a model writes a program only after seeing one."""
    prompt = [
        {"role": "user", "content": PROBLEM.format(demand=20)},
        {"role": "assistant", "content": WORKED},
        {"role": "user", "content": PROBLEM.format(demand=demand)},
    ]
    return {"prompt": prompt, "answer": 3 * demand - 12}


with tempfile.TemporaryDirectory() as folder:
    config = GRPOConfig(
        folder,
        max_steps=3,
        num_generations=4,
        per_device_train_batch_size=4,
        max_completion_length=96,
        temperature=0.7,
        logging_steps=1,
        use_cpu=True,
        bf16=False,
        gradient_checkpointing=False,
        report_to="none",
    )
    problems = Dataset.from_list([row(demand) for demand in range(21, 40)])
    GRPOTrainer("HuggingFaceTB/SmolLM2-135M-Instruct", trl_reward, config, problems).train()
