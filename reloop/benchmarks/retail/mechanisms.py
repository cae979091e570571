"""The optional mechanisms: which of them an instance has, and the instance without one."""

from copy import deepcopy
from dataclasses import dataclass
from typing import Any

from reloop.method.findings import Check

Data = dict[str, Any]


@dataclass(frozen=True)
class Mechanism:
    name: str
    switch: str
    """The path of the field that turns it on."""
    off: Any
    """That field's value, or each product's, where there is no such mechanism."""
    checks: tuple[Check, ...]
    """The parameters that it brings into the model."""
    integer: bool = False

    def is_on(self, data: Data) -> bool:
        return bool(self._holder(data)[self._key] != self._off_value(data))

    def removed_from(self, data: Data) -> Data:
        changed = deepcopy(data)
        self._holder(changed)[self._key] = self._off_value(data)
        return changed

    @property
    def _key(self) -> str:
        return self.switch.rpartition(".")[2]

    def _holder(self, data: Data) -> Data:
        section = self.switch.rpartition(".")[0]
        return data[section] if section else data

    def _off_value(self, data: Data) -> Any:
        value = self._holder(data)[self._key]
        return dict.fromkeys(value, self.off) if isinstance(value, dict) else deepcopy(self.off)


LEAD_TIME = Mechanism("lead_time", "lead_time", 0, (Check("lead_time", "other", "periods until delivery"),))
RETURNS = Mechanism("returns", "return_rate", 0, (Check("return_rate", "other", "sales that come back"),))
SUBSTITUTION = Mechanism("substitution", "network.sub_edges", [], ())
MECHANISMS = (
    LEAD_TIME,
    RETURNS,
    SUBSTITUTION,
    Mechanism(
        "transshipment",
        "network.trans_edges",
        [],
        (Check("costs.transshipment", "cost", "moving stock between locations"),),
    ),
    Mechanism(
        "labour",
        "labor_usage",
        0,
        (
            Check("labor_cap", "capacity", "labour available"),
            Check("labor_usage", "other", "labour per sale"),
        ),
    ),
    Mechanism(
        "minimum_order",
        "constraints.moq",
        0,
        (Check("constraints.moq", "other", "the smallest order"),),
        integer=True,
    ),
    Mechanism(
        "packs",
        "constraints.pack_size",
        1,
        (Check("constraints.pack_size", "other", "orders are whole packs"),),
        integer=True,
    ),
    Mechanism(
        "fixed_cost",
        "costs.fixed_order",
        0,
        (Check("costs.fixed_order", "cost", "the fee for each order"),),
        integer=True,
    ),
    Mechanism(
        "budget",
        "constraints.budget_per_period",
        None,
        (Check("constraints.budget_per_period", "capacity", "spending in a period"),),
    ),
    Mechanism(
        "waste_limit",
        "constraints.waste_limit_pct",
        None,
        (Check("constraints.waste_limit_pct", "capacity", "total waste as a share of demand"),),
    ),
)


def switched_on(data: Data) -> tuple[Mechanism, ...]:
    return tuple(mechanism for mechanism in MECHANISMS if mechanism.is_on(data))


def is_integer(data: Data) -> bool:
    return any(mechanism.integer for mechanism in switched_on(data))
