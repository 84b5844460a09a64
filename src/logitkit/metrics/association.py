"""Concordant and discordant pairs, counted exactly in n log n."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from logitkit.base.arrays import Integers, Vector
from logitkit.base.mixed import MixedSeries
from logitkit.metrics.tally import Tally


class Pairs(NamedTuple):
    """Pairs with different outcomes. They are floats, since they can pass 2⁶³."""

    concordant: float
    discordant: float
    tied: float
    n: float
    """The number of trials."""

    @property
    def total(self) -> float:
        return self.concordant + self.discordant + self.tied

    @property
    def c(self) -> float:
        return _ratio(self.concordant + self.tied / 2, self.total)

    def measures(self) -> pd.Series:
        excess = self.concordant - self.discordant
        values = {
            "concordant": self.concordant,
            "discordant": self.discordant,
            "tied": self.tied,
            "pairs": self.total,
            "somers_d": _ratio(excess, self.total),
            "gamma": _ratio(excess, self.concordant + self.discordant),
            "tau_a": _ratio(excess, self.n * (self.n - 1) / 2),
            "c": self.c,
        }
        return MixedSeries(values, name="association")


def binary_pairs(tally: Tally) -> Pairs:
    events, others = tally.events, tally.others
    through = others.cumsum()
    counts = (events @ (through - others), events @ (through[-1] - through), events @ others)
    concordant, discordant, tied = map(float, counts)
    return Pairs(concordant, discordant, tied, float(events.sum() + through[-1]))


def ordered_pairs(
    score: Vector, level: Integers, weight: Vector | None = None, *, blur: float = 0.0
) -> Pairs:
    """Pairs at different levels, coded 0, 1, ...: concordant if the higher has the higher score.

    Two levels first differ in one binary digit. So for each digit, the rows that agree in all
    higher digits form a binary problem, and one pass serves all of those problems.
    """
    order = np.argsort(score)
    ranked, level = score[order], level[order].astype(np.min_scalar_type(int(level.max())))
    weight = np.ones(len(score)) if weight is None else weight[order]
    rank = np.append(0, ranked[1:] > ranked[:-1] + blur).cumsum()
    counts = np.zeros(3)
    for digit in range(int(level.max()).bit_length()):
        order = np.argsort(level >> digit >> 1, kind="stable")
        digits, w = level[order] >> digit, weight[order]
        problem = (digits >> 1).astype(np.intp)
        cells = np.flatnonzero(np.diff(problem * len(rank) + rank[order], prepend=-1))
        high, low = (np.add.reduceat(w * ((digits & 1) == bit), cells) for bit in (1, 0))
        problem, through = problem[cells], low.cumsum()
        sizes = np.bincount(problem, low)
        ends = sizes.cumsum()
        below = through - low - (ends - sizes)[problem]
        counts += [high @ below, high @ (ends[problem] - through), high @ low]
    concordant, discordant, tied = map(float, counts)
    return Pairs(concordant, discordant, tied, float(weight.sum()))


def _ratio(top: float, bottom: float) -> float:
    return top / bottom if bottom else np.nan
