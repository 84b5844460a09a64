"""The record of an exact analysis, and its tables."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from logitkit.base.arrays import Integers
from logitkit.base.errors import LogitkitError
from logitkit.base.options import check_level
from logitkit.base.words import Level, quote, suggestion
from logitkit.estimate.conditional import ConditionalModel
from logitkit.estimate.model import BinaryModel
from logitkit.permutation.distribution import Distribution
from logitkit.permutation.inference import Slope, Tests, exact_slope, exact_tests


class Examined(NamedTuple):
    name: str
    columns: range
    estimated: Integers
    """Those of the columns that are not aliased: the statistics of `null`."""
    null: Distribution


@dataclass(frozen=True, eq=False, repr=False)
class ExactModel:
    model: BinaryModel | ConditionalModel
    """The same formula by maximum likelihood, which decides aliasing and gives the R² trio."""
    tested: tuple[Examined, ...]

    @property
    def n(self) -> int:
        """The number of trials, after expanding `freq`."""
        return self.model.n

    @property
    def n_events(self) -> int:
        """The number of events, after expanding `freq`."""
        return self.model.n_events

    @property
    def n_dropped(self) -> int:
        """The number of rows left out for a missing value."""
        return self.model.n_dropped

    @property
    def event(self) -> Level:
        """The level whose probability is modelled; with `trials`, the column that counts it."""
        return self.model.event

    @property
    def nulls(self) -> dict[int, Distribution | None]:
        """For each coefficient examined, its distribution given all others; None if aliased."""
        found: dict[int, Distribution | None] = {j: None for t in self.tested for j in t.columns}
        for term in self.tested:
            found |= {int(j): term.null.given_the_rest(i) for i, j in enumerate(term.estimated)}
        return found


def tests(fit: ExactModel) -> pd.DataFrame:
    """For each term, two exact tests that its coefficients are all 0.

    With T its sufficient statistics, distributed given those of the other terms, `score` is
    (t - μ)'Σ⁻¹(t - μ) and `probability` is P(T = t). A p-value adds up the outcomes that are at
    least as extreme by that measure. A mid-p is that less half of P(T = t), as in SAS.
    """
    undefined = Tests(*[np.nan] * len(Tests._fields))
    rows = [exact_tests(term.null) if len(term.estimated) else undefined for term in fit.tested]
    return pd.DataFrame(rows, [term.name for term in fit.tested])


def coefficients(fit: ExactModel, *, level: float = 0.95) -> pd.DataFrame:
    """Conditional maximum likelihood estimates, with exact limits and p-values.

    Each limit makes one tail (1 - level)/2, and `p` is twice the smaller tail. Where T is at an
    end of its range, the estimate b is `median_unbiased`, solving P(T = t; b) = 1/2, and one limit
    is infinite. The other keeps its (1 - level)/2, which holds the coverage; SAS gives it all of
    1 - level. Where the other terms leave T only one value, the estimate is nan.
    """
    check_level(level)
    nulls, aliased = fit.nulls, Slope(np.nan, np.nan, np.nan, np.nan, False)
    rows = [aliased if null is None else exact_slope(null, level) for null in nulls.values()]
    return pd.DataFrame(rows, fit.model.names[list(nulls)])


def coef(fit: ExactModel) -> pd.Series:
    """The estimates of `coefficients()`."""
    return coefficients(fit)["estimate"]


def distribution(fit: ExactModel, term: str) -> pd.DataFrame:
    """The null distribution behind a term's tests.

    A row is a possible outcome: each sufficient statistic less its observed value, and the
    outcome's `probability`.
    """
    by_name = {tested.name: tested for tested in fit.tested}
    if not isinstance(term, str) or term not in by_name:
        hint = suggestion(str(term), by_name, "terms examined")
        raise LogitkitError(f"{quote(term)} was not examined. {hint}")
    _, _, estimated, null = by_name[term]
    values = np.column_stack([null.gaps, np.exp(null.log_p)])
    return pd.DataFrame(values, columns=[*fit.model.names[estimated], "probability"])
