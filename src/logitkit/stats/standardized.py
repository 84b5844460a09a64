"""Coefficients on a common scale."""

from typing import Literal, TypeAlias

import numpy as np
import pandas as pd

from logitkit.base.arrays import Matrix, Vector
from logitkit.base.errors import LogitkitError
from logitkit.base.options import check_choice
from logitkit.estimate.model import Model
from logitkit.likelihoods.links import LINKS
from logitkit.rows.block import Block
from logitkit.solve.aliasing import Basis, centring
from logitkit.stats.odds_ratios import ratio_positions
from logitkit.stats.r2 import r2

Kind: TypeAlias = Literal["sas", "latent", "menard"]


def standardized(fit: Model, kind: Kind = "sas") -> pd.Series:
    """Each slope times the standard deviation of its column, over a scale for the outcome.

    The scale is the sd of the link's error for `"sas"` (π/√3 for the logit), that of the latent
    response x'b + error for `"latent"` (Long 1997), and sd(x'b)/corr(y, p) for `"menard"`
    (Menard 2011). Standard deviations are over trials, with n - 1. The last two need one x'b
    for all levels and sets, so nominal, nonproportional and conditional fits have only `"sas"`.
    """
    check_choice("kind", kind, Kind)
    if kind != "sas" and (reason := why_no_latent_scale(fit)):
        raise LogitkitError(f'{reason} Use kind="sas".')
    # A conditional fit's compact rows are measured within their sets.
    rows = fit.sample.rows if fit.strata else fit.sample.compact
    n, sums, squares = rows.sum(_moments, centring(rows))
    variances = np.maximum(squares.diagonal() - sums**2 / n, 0) / n * fit.n / (fit.n - 1)
    by_coefficient = np.zeros(len(fit.names))
    for column, variance in enumerate(variances):
        by_coefficient[fit.positions([column])] = variance
    scale = error = LINKS[fit.options.link].variance
    if kind != "sas":
        explained = r2(fit)["mckelvey_zavoina"]
        spread = error * explained / (1 - explained) * fit.n / (fit.n - 1)
        scale = spread + error if kind == "latent" else spread / r2(fit)["correlation"]
    slopes = ratio_positions(fit)
    values = fit.estimates.values[slopes] * np.sqrt(by_coefficient[slopes] / scale)
    return pd.Series(values, fit.names[slopes], name=kind)


def why_no_latent_scale(fit: Model) -> str:
    """Empty where x'b has a variance."""
    if fit.strata:
        return "The sets' intercepts are not estimated, so the variance of x'b is unknown."
    if fit.solution.limit is not None:
        return "Under separation x'b has no finite variance."
    if np.isnan(r2(fit)["mckelvey_zavoina"]):
        return "The levels have different slopes, so there is no one latent response."
    return ""


def _moments(block: Block, shifted: Basis) -> tuple[float, Vector, Matrix]:
    x, mass = shifted.apply(block.x), block.mass()
    return float(mass.sum()), x.rmatvec(mass), x.gram(mass)
