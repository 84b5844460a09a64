"""Trials in groups of rising risk, and the Hosmer-Lemeshow test on them."""

from dataclasses import dataclass
from numbers import Integral
from typing import Literal, TypeAlias

import numpy as np
import pandas as pd

from logitkit.base.arrays import Integers, Vector
from logitkit.base.distributions import chi_square_p
from logitkit.base.errors import LogitkitError
from logitkit.base.options import check_choice
from logitkit.base.words import quote
from logitkit.metrics.tally import Tally

Rule: TypeAlias = Literal["sas", "quantile"]
MOST_GROUPS = 100_000


@dataclass(frozen=True, eq=False, repr=False)
class HosmerLemeshow:
    statistic: float
    df: int
    p: float
    table: pd.DataFrame
    """By group: `n`, `observed` and `expected` events, and the `lowest` and `highest` p."""

    def __repr__(self) -> str:
        return f"HosmerLemeshow(statistic={self.statistic:.2f}, df={self.df}, p={self.p:.4g})"


def grouped_test(tally: Tally, groups: int, rule: Rule, lost: int) -> HosmerLemeshow:
    """`lost` is the number of degrees of freedom that fitting has used."""
    table = risk_groups(tally, groups, rule)
    if groups <= lost:
        raise LogitkitError(
            f"With groups={groups} the test has no degrees of freedom, as fitting uses {lost}. "
            f"Give {lost + 1} or more."
        )
    n, observed, expected = (table[name].to_numpy() for name in ("n", "observed", "expected"))
    variance = expected * (1 - expected / n)
    # A group that is given no chance of the other outcome, and has none, tests nothing.
    counts = (variance > 0) | (observed != expected)
    with np.errstate(divide="ignore", over="ignore"):
        statistic = float(((observed - expected)[counts] ** 2 / np.abs(variance[counts])).sum())
    df = max(int(counts.sum()) - lost, 0)
    table = table.astype({"n": np.int64, "observed": np.int64})
    return HosmerLemeshow(statistic, df, float(chi_square_p(statistic, df)), table)


def risk_groups(tally: Tally, groups: int, rule: Rule) -> pd.DataFrame:
    """Equal probabilities stay together, so there can be fewer groups than were asked for."""
    check_choice("rule", rule, Rule)
    if not isinstance(groups, Integral) or not 2 <= groups <= MOST_GROUPS:
        raise LogitkitError(
            f"groups cannot be {quote(groups)}. Give a whole number from 2 to {MOST_GROUPS:,}."
        )
    starts = (_sas_starts if rule == "sas" else _quantile_starts)(tally.mass, int(groups))
    parts = {"n": tally.mass, "observed": tally.events, "expected": tally.mass * tally.p}
    columns = {name: np.add.reduceat(part, starts) for name, part in parts.items()}
    columns |= {"lowest": tally.p[starts], "highest": tally.p[np.append(starts[1:], 0) - 1]}
    return pd.DataFrame(columns, pd.RangeIndex(1, len(starts) + 1, name="group"))


def _sas_starts(sizes: Vector, groups: int) -> Integers:
    """Fill each group to its target. The tie that crosses it stays if half of it fits."""
    before = np.append(0, sizes.cumsum())
    target, starts = np.floor(before[-1] / groups + 0.5), [0]
    while len(starts) < groups:
        start = starts[-1]
        full = before[start] + target
        stop = min(max(int(np.searchsorted(before, full)), start + 1), len(sizes))
        if stop - 1 > start and before[stop - 1] + sizes[stop - 1] // 2 > full:
            stop -= 1
        if stop == len(sizes):
            break
        starts.append(stop)
    if len(starts) > 1 and before[-1] - before[starts[-1]] < before[-1] / (2 * groups):
        starts.pop()
    return np.array(starts)


def _quantile_starts(sizes: Vector, groups: int) -> Integers:
    """Cut at R's default quantiles. Only ranks are used, so rounding moves no trial."""
    through = sizes.cumsum()
    ranks = (through[-1] - 1) * np.arange(1, groups) / groups
    # In R, a cut at the very lowest value is the first group's closed end, and no cut.
    ranks = ranks[np.ceil(ranks) >= through[0]]
    starts = np.searchsorted(through, np.floor(ranks), side="right") + 1
    return np.unique(np.append(0, starts[starts < len(sizes)]))
