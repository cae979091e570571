import pytest

from reloop.benchmarks.retail.schema import validated
from reloop.errors import InputError
from tests.benchmarks.retail.samples import locate, shop


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        ("periods", 0, "periods: input should be greater"),
        ("shelf_life.milk", 1.5, "shelf_life.milk: input should be a valid integer"),
        ("lead_time.milk", True, "lead_time.milk: input should be a number"),
        ("demand_curve.milk", [1, -1], "demand_curve.milk[1]: input should be greater"),
        ("demand_curve.milk", [1], "demand_curve.milk: has 1 entries, but periods is 2"),
        ("cold_capacity.A", "1,000", "cold_capacity.A: input should be a valid number"),
        ("cold_capacity.A", float("inf"), "cold_capacity.A: input should be"),
        ("cold_capacity.Z", 1, "cold_capacity: 'Z' is not in locations"),
        ("costs.waste", {}, "costs.waste: no entry for 'milk'"),
        ("costs", [], "costs: input should be a JSON object"),
        ("constraints.waste_limit_pct", 2, "constraints.waste_limit_pct: input should be less"),
        ("constraints.pack_sise", 2, "constraints.pack_sise: unknown field. Did you mean pack_size?"),
        ("products", ["milk", "milk"], "products: 'milk' is listed twice"),
        ("network.sub_edges", [["milk", "soy"]], "network.sub_edges: 'soy' is not in products"),
        ("network.trans_edges", [["A", "A"]], "network.trans_edges: 'A' leads to itself"),
        ("network.trans_edges", [["A"]], "network.trans_edges[0]: list should have at least 2"),
        ("shelf_life.milk", 400_000, "over the limit of 500,000"),
    ],
)
def test_a_fault_is_named(path, value, message):
    with pytest.raises(InputError) as raised:
        validated(shop([1, 1], {path: value}), "shop.json")
    assert message in str(raised.value)


@pytest.mark.parametrize("path", [*shop([1]), "costs.purchasing", "constraints.moq", "network.sub_edges"])
def test_a_missing_field_is_named(path):
    data = shop([1])
    holder, key = locate(data, path)
    del holder[key]
    with pytest.raises(InputError, match=f"{path}: field required"):
        validated(data, "shop.json")


def test_whole_numbers_may_be_written_as_floats_or_text():
    clean = validated(shop([1], {"periods": 1.0, "shelf_life.milk": "2"}), "shop.json")
    assert list(range(clean["periods"], clean["shelf_life"]["milk"])) == [1]
