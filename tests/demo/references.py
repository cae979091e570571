"""Each demo problem solved from its text, by search or with SciPy, and without gurobipy."""

from functools import cache
from itertools import combinations, permutations, product

import numpy as np
from scipy.optimize import linprog


def least(costs, rows, limits, **keywords):
    result = linprog(costs, A_ub=rows, b_ub=limits, **keywords)
    return result.fun if result.success else np.inf


def haulage(costs, supplies, needs):
    sent = np.kron(np.eye(len(supplies)), np.ones(len(needs)))
    received = np.kron(np.ones(len(supplies)), np.eye(len(needs)))
    return least(np.ravel(costs), sent, supplies, A_eq=received, b_eq=needs)


def workshop():
    return max(
        70 * tables + 45 * chairs + 30 * shelves
        for tables, chairs, shelves in product(range(26), range(41), range(31))
        if 9 * tables + 5 * chairs + 4 * shelves <= 400 and 5 * tables + 4 * chairs + 2 * shelves <= 260
    )


def gravel():
    return haulage([[8, 6, 10, 9], [9, 12, 13, 7], [14, 9, 16, 5]], [120, 80, 100], [70, 60, 90, 50])


def nurses():
    on_duty = np.array([np.roll([1, 1, 1, 1, 1, 0, 0], first_day) for first_day in range(7)]).T
    return least([1150] * 7, -on_duty, -np.array([14, 11, 13, 16, 17, 12, 8]), integrality=1)


def juice():
    losses, excess_sugar = np.array([0.9, 1.3, 2.7]) - 2.4, np.array([105, 160, 40]) - 110
    return -least(losses, [excess_sugar], [0], bounds=[(0, 4000), (0, 3000), (0, 1000)])


def kayaks():
    months = ((40, 410), (60, 415), (95, 420), (70, 425))

    @cache
    def cost_from(month, stock):
        if month == len(months):
            return 0
        due, price = months[month]
        choices = ((built, stock + built - due) for built in range(max(0, due - stock), 76))
        return min(
            (price * n + 12 * left + cost_from(month + 1, left) for n, left in choices), default=np.inf
        )

    return cost_from(0, 0)


def depots():
    sites = [(900, 90, [4, 6, 9, 8]), (1100, 120, [7, 5, 4, 9]), (800, 70, [9, 8, 6, 3])]
    plans = (zip(*opened, strict=True) for count in (1, 2, 3) for opened in combinations(sites, count))
    return min(sum(rents) + haulage(costs, sizes, [45, 35, 50, 30]) for rents, sizes, costs in plans)


def rations():
    return min(
        1.2 * oats + 2.5 * tuna + 2.1 * nuts
        for oats, tuna, nuts in product(range(17), repeat=3)
        if 380 * oats + 190 * tuna + 560 * nuts >= 2900 and 11 * oats + 27 * tuna + 17 * nuts >= 130
    )


def adverts():
    return max(
        5200 * spots + 3000 * posters + 9900 * pages
        for spots, posters, pages in product(range(31), range(41), range(23))
        if 400 * spots + 250 * posters + 900 * pages <= 20000
    )


def callouts():
    charges = [[310, 420, 380, 450], [360, 390, 410, 400], [330, 440, 350, 470], [400, 410, 430, 380]]
    fares = [[8, 14, 11, 6], [12, 9, 15, 10], [7, 13, 12, 9], [15, 6, 8, 11]]
    return min(np.add(charges, fares)[range(4), jobs].sum() for jobs in permutations(range(4)))


def farm():
    return -least([-520, -780, -610], [[1, 1, 1], [6, 14, 9], [1, 5, 3]], [120, 1300, 280])


def coffee():
    green = 840 / (1 - 0.16)
    brazilian = min(700, 0.75 * green)
    return 6.2 * brazilian + 7.9 * (green - brazilian)


def power(demand_mwh, capacity_mwh, cost_per_mwh, ramp_mwh):
    periods, units = len(demand_mwh), list(capacity_mwh)

    def each(table, count):
        return np.repeat([table[unit] for unit in units], count)

    output = np.kron(np.ones(len(units)), np.eye(periods))
    change = np.kron(np.eye(len(units)), np.diff(np.eye(periods), axis=0))
    return least(
        each(cost_per_mwh, periods),
        np.vstack([-output, change, -change]),
        np.concatenate([-np.array(demand_mwh), *[each(ramp_mwh, periods - 1)] * 2]),
        bounds=[(0, size) for size in each(capacity_mwh, periods)],
    )
