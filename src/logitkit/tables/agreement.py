"""Tables whose rows and columns rate the same things: agreement and symmetry."""

from dataclasses import replace
from typing import Literal, TypeAlias

import numpy as np
import pandas as pd
from scipy import special

from logitkit.base.arrays import Matrix
from logitkit.base.distributions import chi_square_p, critical_z, normal_p
from logitkit.base.errors import LogitkitError
from logitkit.base.mixed import MixedSeries
from logitkit.base.options import check_choice
from logitkit.base.words import Level, label, quote, quotes
from logitkit.data.checks import is_yes_or_no
from logitkit.tables.cells import under_independence
from logitkit.tables.counting import positions, union
from logitkit.tables.measures import delta_se
from logitkit.tables.table import Axis, Contingency, check_size

Weights: TypeAlias = Literal["linear", "quadratic"]

# Where one rater uses one level, kappa is 0 and its standard error is only rounding.
NO_VARIATION = 1e-13


def kappa(table: Contingency, weights: Weights | None = None, *, level: float = 0.95) -> pd.Series:
    """Cohen's kappa: the agreement beyond chance, as a share of the most there could be.

    Levels are matched by name, so one rater need not use them all. With d the distance between two
    scores over their range, "linear" weights are 1 - d (Cicchetti-Allison, SAS's default) and
    "quadratic" ones 1 - d² (Fleiss-Cohen). The limits use `ase`; `z` uses the standard error under
    kappa = 0 (Fleiss, Cohen and Everitt 1969), and `p` is two-sided.
    """
    critical = critical_z(level)
    observed, axis = squared(table, "Kappa")
    n, distance = observed.sum(), np.abs(axis.scores[:, None] - axis.scores)
    if weights is None:
        loss = 1 - np.eye(len(axis))
    else:
        check_choice("weights", weights, Weights)
        loss = (distance / distance.max()) ** (1 if weights == "linear" else 2)
    p = observed / n
    chance = under_independence(p)
    by_chance = (chance * loss).sum()
    if not by_chance:
        raise LogitkitError(
            f"Kappa is undefined, as every rating is {quote(axis.levels[p.sum(axis=0).argmax()])}. "
            "Include items that are rated otherwise."
        )
    ratio = (p * loss).sum() / by_chance
    by_margins = (loss @ p.sum(axis=0))[:, None] + p.sum(axis=1) @ loss
    estimate, ase = 1 - ratio, delta_se(p, (ratio * by_margins - loss) / by_chance, n)
    null_se = delta_se(chance, (by_margins - loss) / by_chance, n)
    z = estimate / null_se if null_se * np.sqrt(n) > NO_VARIATION else np.nan
    limits = {"lower": estimate - critical * ase, "upper": estimate + critical * ase}
    result = {"estimate": estimate, "ase": ase, **limits, "z": z, "p": normal_p(z)}
    return pd.Series(result, name=weights and f"{weights} weights{axis.assumed_order}")


def symmetry(table: Contingency) -> pd.Series:
    """McNemar's test for a 2x2 table of pairs, and Bowker's for a larger one.

    The statistic is Σ(nᵢⱼ - nⱼᵢ)²/(nᵢⱼ + nⱼᵢ) over i < j, on k(k - 1)/2 df for k levels, matched by
    name. As in SAS, two empty cells add nothing and keep their df; R gives NaN there, and corrects
    a 2x2 table for continuity. `exact_p` is twice the binomial tail of the discordant pairs.
    """
    observed, axis = squared(table, "The test of symmetry")
    upper = np.triu_indices(len(axis), 1)
    above, below = observed[upper], observed.T[upper]
    statistic, df = ((above - below) ** 2 / np.maximum(above + below, 1)).sum(), len(above)
    result = {"statistic": statistic, "df": df, "p": chi_square_p(statistic, df)}
    if df == 1:
        fewer, more = sorted((above[0], below[0]))
        result["exact_p"] = min(1, 2 * special.betainc(more, fewer + 1, 0.5)) if more else 1
    return MixedSeries(result, dtype=float, name="McNemar" if df == 1 else "Bowker")


def squared(table: Contingency, purpose: str) -> tuple[Matrix, Axis]:
    """The counts with the same levels, in the same order, along both sides."""
    row, col = rating_scales(table)
    if not (row.is_named or col.is_named) and len(row) != len(col):
        raise LogitkitError(
            f"{purpose} needs a square table, not {len(row)}x{len(col)}. Add a row or a column of "
            "zeros for each level that a rater never used."
        )
    # Scales that touch at one level, as 0-1 and 1-4 do, are different scales.
    if len(set(row.levels) & set(col.levels)) < min(2, len(row), len(col)):
        raise LogitkitError(
            f"{purpose} matches levels by name, but {quote(row.name)} has {quotes(row.levels)} and "
            f"{quote(col.name)} has {quotes(col.levels)}. Give both the same names."
        )
    axis = union(row, col)
    if len(axis) < 2:
        raise LogitkitError(
            f"{purpose} needs two levels, but every rating is {quote(axis.levels[0])}. Include "
            "items that are rated otherwise."
        )
    check_size((row.name, col.name), (len(axis), len(axis)))
    observed = np.zeros((len(axis), len(axis)))
    np.add.at(observed, np.ix_(positions(row, axis), positions(col, axis)), table.observed)
    return observed, axis


def rating_scales(table: Contingency) -> tuple[Axis, Axis]:
    """The two sides, spelled so that "Yes" meets "yes", and the text "2" meets the number 2."""
    if table.row.is_numeric and table.col.is_numeric:
        return table.row, table.col
    spelling: dict[str, Level] = {}

    def spelled(level: Level) -> Level:
        name = label(level).casefold() if is_yes_or_no(level) else label(level)
        return spelling.setdefault(name, level)

    row, col = (
        replace(a, levels=tuple(map(spelled, a.levels)), order=tuple(map(spelled, a.order)))
        for a in (table.row, table.col)
    )
    return row, col
