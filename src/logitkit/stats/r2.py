"""The R² trio, McFadden, OLS and Tjur, and eleven other measures of predictive power."""

from math import expm1

import numpy as np
import pandas as pd

from logitkit.base.arrays import Array, Integers, Matrix, Vector
from logitkit.base.errors import LogitkitError
from logitkit.estimate.blocks import total_mass
from logitkit.estimate.model import BinaryModel, Model, remember
from logitkit.estimate.multilevel import MultilevelModel
from logitkit.likelihoods.binary import Binary
from logitkit.likelihoods.levels import level_masses, level_table, pieces
from logitkit.likelihoods.links import LINKS
from logitkit.likelihoods.nominal import Nominal
from logitkit.likelihoods.ordinal import Ordinal
from logitkit.rows.block import Block

TRIO = ("mcfadden", "ols", "tjur")
ORDER = (
    *TRIO,
    *("mcfadden_adj", "cox_snell", "nagelkerke", "model", "correlation", "mckelvey_zavoina"),
    *("aldrich_nelson", "veall_zimmermann", "estrella", "count", "count_adj"),
)
# A fitted probability of one half may come out a rounding error short of it.
HALF = 0.5 - 1e-12


@remember
def r2(fit: Model) -> pd.Series:
    """Fourteen measures of predictive power, the trio first.

    With L and L0 the model's and the null log-likelihood, and one row a trial:

    - `mcfadden` = 1 - L/L0, the share of the outcome's entropy that the predictors explain.
    - `ols` = 1 - Σ(y - p)² / Σ(y - ȳ)², the share of its variance (Efron 1978).
    - `tjur` = the mean p of events less that of non-events (Tjur 2009).

    With several levels, y is each level's indicator in turn and the sums run over the levels too.
    `tjur` is then the mean over levels of its binary form, weighted by ȳ(1 - ȳ).
    `mckelvey_zavoina` is nan unless one linear predictor serves all levels.

    Grouped rows give the values of their single trials. SAS's "max-rescaled" R² differs from
    `nagelkerke` for grouped rows, since it counts the binomial constant.
    """
    family, theta = fit.likelihood, fit.solution.theta
    rate: float | Vector
    if isinstance(family, Binary):
        n, events, eta = fit.compact.sum(_means, family, theta)
        rate, sums = events / n, fit.compact.sum(_sums, family, theta, events / n, eta / n)
        sums, spread = sums[:-1], sums[-1] / n / family.link.variance
    elif isinstance(family, Ordinal | Nominal):
        masses = fit.compact.sum(level_masses, family.n_levels)
        n, rate = masses.sum(), masses / masses.sum()
        sums, spread = fit.compact.sum(_level_sums, family, theta, rate), _spread(fit, family, n)
    else:
        raise LogitkitError("This model gives no probabilities, so it has no OLS or Tjur R².")
    values = likelihood_r2(fit.solution.loglik, fit.null.loglik, n, fit.k)
    values |= probability_r2(n, rate, sums)
    if fit.solution.limit is not None and not np.isnan(spread):
        spread = np.inf
    values["mckelvey_zavoina"] = 1 - 1 / (1 + spread)
    return pd.Series({name: values[name] for name in ORDER}, name="r2")


@remember
def level_shares(fit: MultilevelModel) -> pd.Series:
    """The share of rows at each level, under the sampling weights if there are any."""
    masses = np.array(fit.counts.outcomes, dtype=float)
    if fit.is_weighted:
        masses = fit.compact.sum(level_masses, len(masses))
    return pd.Series(masses / masses.sum(), list(fit.levels), name="share")


@remember
def base_rate(fit: BinaryModel) -> float:
    """The share of trials that are events, under the sampling weights if there are any."""
    if not fit.is_weighted:
        return fit.n_events / fit.n
    n, events, _ = fit.compact.sum(_means, fit.likelihood, fit.solution.theta)
    return float(events / n)


@remember
def information_gain(fit: Model) -> pd.Series:
    """The outcome's `entropy` (-L0/n), the `gain` from the predictors, and what is `remaining`.

    All are in nats a trial. `gain` over `entropy` is McFadden's R².
    """
    n = fit.sample.compact.sum(total_mass) if fit.is_weighted else fit.n
    entropy, remaining = -fit.null.loglik / n, -fit.solution.loglik / n
    values = {"entropy": entropy, "gain": entropy - remaining, "remaining": remaining + 0.0}
    return pd.Series(values, name="nats")


def likelihood_r2(loglik: float, null: float, n: float, k: int) -> dict[str, float]:
    """The measures that need only the two log-likelihoods."""
    g = 2 * (loglik - null)
    return {
        "mcfadden": 1 - loglik / null,
        "mcfadden_adj": 1 - (loglik - k) / null,
        "cox_snell": -expm1(-g / n),
        "nagelkerke": expm1(-g / n) / expm1(2 * null / n),
        "aldrich_nelson": g / (g + n),
        "veall_zimmermann": g / (g + n) * (n - 2 * null) / (-2 * null),
        "estrella": 1 - abs(loglik / null) ** (-2 * null / n),
    }


def probability_sums(events: Vector, mass: Vector, p: Array, rate: float) -> Array:
    """What `probability_r2` needs from some rows, whose overall base rate is `rate`.

    If `p` has a column for each of several models, so has the result.
    """
    d, others = p - rate, mass - events
    right = others.sum() + (events - others) @ (p >= HALF).astype(float)
    return np.array([mass @ d, mass @ (d * d), (events - rate * mass) @ d, right])


def level_sums(outcomes: Matrix, p: Matrix, shares: Vector) -> Vector:
    """The same for several levels: weighted outcomes and probabilities are rows by levels."""
    mass, d = outcomes.sum(axis=1), p - shares
    shifts = mass @ d
    squares, products = mass @ np.einsum("ij,ij->i", d, d), np.vdot(outcomes, d) - shares @ shifts
    right = outcomes[np.arange(len(p)), likeliest(p)].sum()
    return np.array([*shifts, squares, products, right])


def likeliest(p: Matrix) -> Integers:
    """Each row's most probable level. A tie goes to the later one, as p = 0.5 is an event."""
    is_top = p >= p.max(axis=1, keepdims=True) * (4 * HALF - 1)
    return np.subtract(p.shape[1] - 1, is_top[:, ::-1].argmax(axis=1))


def probability_r2(n: float, rate: float | Vector, sums: Vector) -> dict[str, float]:
    """The measures that compare probabilities with outcomes. `rate` may be each level's share."""
    shifts, (squares, products, right) = sums[:-3], sums[-3:]
    total = n * float(np.sum(rate * (1 - rate)))
    larger = n * float(rate.max() if isinstance(rate, np.ndarray) else max(rate, 1 - rate))
    spread = squares - shifts @ shifts / n
    return {
        "ols": (2 * products - squares) / total,
        "tjur": products / total,
        "model": squares / total,
        "correlation": products**2 / (spread * total)
        if spread > 1e-14 * squares + 1e-28 * n
        else np.nan,
        "count": right / n,
        "count_adj": (right - larger) / (n - larger),
    }


def _means(block: Block, family: Binary, theta: Vector) -> Vector:
    mass = block.mass()
    return np.array([mass.sum(), block.weighted(block.y).sum(), mass @ family.eta(block, theta)])


def _sums(block: Block, family: Binary, theta: Vector, rate: float, mean_eta: float) -> Vector:
    eta, mass = family.eta(block, theta), block.mass()
    sums = probability_sums(block.weighted(block.y), mass, family.link.cdf(eta), rate)
    return np.append(sums, mass @ (eta - mean_eta) ** 2)


def _level_sums(block: Block, family: Ordinal | Nominal, theta: Vector, shares: Vector) -> Vector:
    sums = [
        level_sums(level_table(b, len(shares), b.mass()), family.probabilities(b, theta), shares)
        for b in pieces(block, len(shares))
    ]
    return np.array(sums).sum(axis=0)


def _spread(fit: Model, family: Ordinal | Nominal, n: float) -> float:
    """The variance of the one linear predictor, if there is one, over that of the error."""
    if family.n_levels > 2 and (isinstance(family, Nominal) or family.varying):
        return np.nan
    rows, theta = fit.working, fit.solution.theta
    mean = rows.sum(_moments, family, theta, 0.0)[0] / n
    squares = rows.sum(_moments, family, theta, mean)[1]
    return float(squares / n / LINKS[fit.options.link].variance)


def _moments(block: Block, family: Ordinal | Nominal, theta: Vector, mean: float) -> Vector:
    eta = family.eta(block, theta) - mean
    return np.array([block.mass() @ eta, block.mass() @ eta**2])
