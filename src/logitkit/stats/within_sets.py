"""Predictive power within matched sets."""

from dataclasses import replace

import numpy as np
import pandas as pd

from logitkit.base.arrays import Vector
from logitkit.design.spec import Spec
from logitkit.estimate.conditional import ConditionalModel
from logitkit.estimate.fit import fit_like
from logitkit.estimate.model import remember
from logitkit.likelihoods.conditional import Conditional
from logitkit.metrics.association import Pairs
from logitkit.rows.block import Block
from logitkit.rows.protocol import Rows
from logitkit.rows.sets import SetBlock
from logitkit.stats.discrimination import ROUNDING
from logitkit.stats.r2 import TRIO, likelihood_r2

MEASURES = (
    *TRIO,
    *("mcfadden_adj", "cox_snell", "nagelkerke", "model"),
    *("aldrich_nelson", "veall_zimmermann", "estrella"),
)


@remember
def r2(fit: ConditionalModel) -> pd.Series:
    """Measures of how well the model tells cases from controls of the same set, the trio first.

    With L and L0 the conditional log-likelihoods, p a row's chance of being a case given its
    set's number of cases, and ȳ the share of cases in its set:

    - `mcfadden` = 1 - L/L0.
    - `ols` = 1 - Σ(y - p)² / Σ(y - ȳ)², the share of the variance within sets.
    - `tjur` = Σ(y - ȳ)(p - ȳ) / Σ(y - ȳ)². This is the mean p of a set's cases less that of its
      controls, averaged over sets with weights cases · controls / size.

    `cox_snell` and its kin take n as the number of rows, as SAS and R's `clogit` do. Measures
    that need a cutoff or a latent scale are absent, since the sets' intercepts are unknown.
    """
    logliks = fit.solution.loglik, fit.null.loglik
    values = set_r2(fit.compact, fit.solution.theta, *logliks, fit.n, fit.k)
    return pd.Series({name: values[name] for name in MEASURES}, name="r2")


def set_r2(
    sets: Rows[Block], theta: Vector, loglik: float, null: float, n: int, k: int
) -> dict[str, float]:
    total, errors, products = sets.sum(_sums, theta)
    ols, tjur = 1 - errors / total, 1 - products / total
    return likelihood_r2(loglik, null, n, k) | {"ols": ols, "tjur": tjur, "model": 2 * tjur - ols}


def submodel_r2(fit: ConditionalModel, spec: Spec, measure: str) -> float:
    """The measure for some of the fit's terms. It is 0 if none of them varies within a set."""
    terms = (term for term in fit.spec.terms if term.name in {own.name for own in spec.terms})
    if all(map(fit.is_matched_on, terms)):
        return 0.0
    return float(r2(fit_like(fit, replace(spec, roles=fit.spec.roles), fit.sample))[measure])


def association(fit: ConditionalModel) -> pd.Series:
    """How often a case has a higher x'b than a control of the same set, over all such `pairs`.

    The measures are those of a binary fit, but `tau_a` divides by the pairs of rows that share a
    set. `c` is the concordance that R's `clogit` prints.
    """
    theta = fit.solution.theta
    sizes = np.abs(theta) + np.sqrt(np.abs(fit.solution.inverse.diagonal()))
    concordant, discordant, tied = fit.compact.sum(count_pairs, theta, sizes)
    measures = Pairs(concordant, discordant, tied, fit.n).measures()
    within = sum(s.n_rows * (s.cases + s.controls - 1) / 2 for s in fit.sets)
    measures["tau_a"] = (concordant - discordant) / within
    return measures


def count_pairs(block: SetBlock, theta: Vector, sizes: Vector) -> Vector:
    """The concordant, discordant and tied pairs, from each set's rows in order of x'b."""
    eta = block.by_set(block.x.matvec(theta) + (0 if block.offset is None else block.offset))
    blur = ROUNDING * (1 + block.by_set(np.abs(block.x.numbers) @ sizes).max(axis=0))
    order = eta.argsort(axis=0)
    eta, is_case = (np.take_along_axis(a, order, 0) for a in (eta, block.by_set(block.y)))
    is_new = np.diff(eta, axis=0, prepend=-np.inf) > blur
    through = (1 - is_case).cumsum(axis=0)
    # A row outranks the controls that come before the first of its equals.
    below = np.maximum.accumulate(np.where(is_new, through - (1 - is_case), 0), axis=0)
    is_last = np.roll(is_new, -1, axis=0)
    above = np.maximum.accumulate(np.where(is_last, through[-1] - through, 0)[::-1], axis=0)[::-1]
    return np.array([np.vdot(is_case, n) for n in (below, above, through[-1] - below - above)])


def _sums(block: SetBlock, theta: Vector) -> Vector:
    y = block.by_set(block.y)
    null, residuals = (y - y.mean(axis=0)).ravel(), Conditional().residuals(block, theta)
    return np.array([null @ null, residuals @ residuals, null @ residuals])
