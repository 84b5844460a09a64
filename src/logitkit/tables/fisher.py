"""Fisher's exact test."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

import numpy as np
import pandas as pd

from logitkit.base.arrays import Matrix
from logitkit.base.mixed import MixedSeries
from logitkit.base.options import check_level
from logitkit.base.progress import progress
from logitkit.estimate.resampling import check_count
from logitkit.tables.fourfold import conditional_odds_ratio, exact_tests
from logitkit.tables.hypergeometric import log_probability
from logitkit.tables.network import Budget, OverBudget, build_network
from logitkit.tables.paths import tail_probability
from logitkit.tables.risks import comparison
from logitkit.tables.simulation import monte_carlo_p, simulate
from logitkit.tables.table import Contingency

Result = TypeVar("Result")

# Since each arc is charged for, this also bounds the memory that the network takes.
MOST_WORK = 550_000_000


def fisher(table: Contingency, *, level: float = 0.95, seed: int = 0) -> pd.Series:
    """Fisher's exact test: the probability, given the margins, of a table no more probable.

    A 2x2 table, as shown, also has the tails of its first cell, `p_left` and `p_right`, and the
    conditional maximum-likelihood `odds_ratio` with its exact limits.

    A larger table is summed over a network (Mehta and Patel 1983). Where that would pass a fixed
    budget of work, p comes from random tables drawn with `seed`. The result is then named
    "Monte Carlo estimate", and adds the interval `p_lower`, `p_upper` and the number of `draws`.
    """
    check_level(level)
    check_seed(seed)
    observed = table.filled("Fisher's test")[0].sum(axis=0)
    own = {"table_probability": np.exp(log_probability(observed))}
    if observed.shape == (2, 2):
        tests = exact_tests(observed)
        result = {"p": tests["p"], **own, **tests, **conditional_odds_ratio(observed, level)}
        name = f"odds of {comparison(table.two_by_two(''))}"
    elif (p := _once(table, "exact", partial(exact_p, observed))) is not None:
        result, name = {"p": p, **own}, "exact"
    else:
        estimate = monte_carlo_p(*_once(table, seed, partial(simulate, observed, seed)), level)
        result, name = {"p": estimate["p"], **own, **estimate}, "Monte Carlo estimate"
    return MixedSeries(result, dtype=float, name=name)


def exact_p(observed: Matrix) -> float | None:
    """For a table without empty rows or columns; None if the work would pass the budget."""
    with progress("Fisher's exact test", MOST_WORK) as advance:
        budget = Budget(MOST_WORK, advance)
        try:
            stages, p = build_network(observed, budget)
            if stages:
                p += tail_probability(stages, -log_probability(observed), budget)
        except OverBudget:
            return None
    return min(p, 1)


def check_seed(seed: int) -> None:
    check_count("seed", seed, 0, 2**128)


def _once(table: Contingency, key: object, compute: Callable[[], Result]) -> Result:
    if ("fisher", key) not in table.memo:
        table.memo["fisher", key] = compute()
    return table.memo["fisher", key]
