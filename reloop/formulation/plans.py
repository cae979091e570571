"""What a plan, the value of each variable, comes to in a formulation."""

from collections.abc import Sequence

from reloop.formulation import Row


def slack(row: Row, plan: Sequence[float]) -> float:
    return row.rhs - sum(factor * plan[column] for column, factor in row.terms.items())


def violation(row: Row, plan: Sequence[float]) -> float:
    """By how much the plan breaks the row."""
    room = slack(row, plan)
    return abs(room) if row.sense == "==" else max(0.0, -room if row.sense == "<=" else room)
