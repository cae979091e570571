"""Instances small enough to solve on paper, or on gurobipy's bundled licence."""

import json

from hypothesis import strategies as st


def shop(demand, changes=None, products=("milk",), locations=("A",)):
    """A unit costs 10 to buy, 1 to hold, 2 to waste and 50 to go without. Nothing else binds."""
    periods = len(demand)

    def each(value, names=products):
        return json.loads(json.dumps(dict.fromkeys(names, value)))

    data = {
        "periods": periods,
        "products": list(products),
        "locations": list(locations),
        "shelf_life": each(2),
        "lead_time": each(0),
        "cold_capacity": each(1000, locations),
        "cold_usage": each(1),
        "production_cap": each([1000] * periods),
        "labor_cap": each([1000] * periods, locations),
        "labor_usage": each(0),
        "return_rate": each(0),
        "demand_curve": each(demand),
        "demand_share": each(1 / len(locations), locations),
        "costs": {
            "purchasing": each(10),
            "inventory": each(1),
            "waste": each(2),
            "lost_sales": each(50),
            "fixed_order": 0,
            "transshipment": 0.5,
        },
        "constraints": {"moq": 0, "pack_size": 1, "budget_per_period": None, "waste_limit_pct": None},
        "network": {"sub_edges": [], "trans_edges": []},
    }
    for path, value in (changes or {}).items():
        holder, key = locate(data, path)
        holder[key] = value
    return data


def locate(data, path):
    *sections, key = path.split(".")
    for section in sections:
        data = data[section]
    return data, key


@st.composite
def random_shops(draw):
    """Any mixture of mechanisms, most often with integer ones among them."""

    def one(*values):
        return draw(st.sampled_from(values))

    def series(*values):
        return [one(*values) for _ in range(4)]

    changes = {
        "cold_capacity.A": one(1000, 25),
        "costs.fixed_order": one(60, 0),
        "constraints.moq": one(12, 0),
        "constraints.pack_size": one(7, 1),
        "constraints.budget_per_period": one(None, 400),
        "constraints.waste_limit_pct": one(None, 0, 0.05),
        "network.sub_edges": one([["milk", "soy"]], [], [["milk", "soy"], ["soy", "milk"]]),
        "network.trans_edges": one([], [["A", "B"]]),
    }
    for product in ("milk", "soy"):
        changes |= {
            f"demand_curve.{product}": series(19, 0, 6, 30),
            f"production_cap.{product}": series(60, 0, 24),
            f"shelf_life.{product}": one(3, 1, 2),
            f"lead_time.{product}": one(0, 1, 5),
            f"return_rate.{product}": one(0, 0, 0.5),
            f"costs.lost_sales.{product}": one(50, 20),
        }
    return shop([0] * 4, changes, ("milk", "soy"), ("A", "B"))


def published_row(name, data, answer, split=True):
    """A row in the published layout."""
    equation = "(1) Fresh inflow: I[p,l,t,SL] = Q[p,t] * demand_share[l]" if split else ""
    question = (
        f"[SCENARIO]\nA shop.\n\n[BUSINESS DESCRIPTION]\nIt sells milk.\n{equation}\n\n"
        f"[DATA]\n```json\n{json.dumps(data, indent=2)}\n```\n\n[OUTPUT FORMAT]\nPrint.\n\n[TASK]\nSolve.\n"
    )
    return {"scenario_id": name, "en_question": question, "en_answer": answer}


def write_rows(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path
