"""Omnibus tests that the fitted probabilities agree with the outcomes."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from logitkit.base.arrays import Array, Integers, Matrix, Vector
from logitkit.base.distributions import chi_square_p, normal_p
from logitkit.base.errors import LogitkitError
from logitkit.base.mixed import MixedFrame
from logitkit.estimate.fit import fit_rows
from logitkit.estimate.model import BinaryModel, Model, remember
from logitkit.likelihoods.binary import Binary
from logitkit.likelihoods.protocol import CERTAIN
from logitkit.metrics.groups import HosmerLemeshow, Rule, grouped_test
from logitkit.rows.block import Block
from logitkit.rows.matrix import Indicators
from logitkit.rows.protocol import collect
from logitkit.stats.discrimination import Scored, predictions
from logitkit.stats.influence import inverse_information, residuals

TESTS = ("deviance", "pearson", "hosmer_lemeshow", "osius_rojek", "stukel", "sum_of_squares")
# A variance is 0 if this share of it is left after allowing for the estimates.
CANCELLED = 1e-9
# A linear predictor this near 0 has no sign but that of its rounding error.
NO_SIGN = 1e-9
# A z value whose mean is this far from 0 rejects a true model 8% of the time, not 5%.
MOST_DRIFT = 0.5


class Patterns(NamedTuple):
    """The distinct rows of the design, offset included, that are not predicted perfectly."""

    eta: Vector
    events: Vector
    trials: Vector
    shared: Array
    """The sorted keys of the patterns that several rows share. Those patterns come first."""


def goodness_of_fit(fit: BinaryModel) -> pd.DataFrame:
    """Six tests of the model against the data. A small p is evidence of a poor fit.

    - `deviance` and `pearson` are summed over the J covariate patterns, on J - k df, as with
      SAS's AGGREGATE. Their p means nothing unless most patterns hold many trials.
    - `hosmer_lemeshow` uses SAS's rule and 10 groups.
    - `osius_rojek` is Pearson's statistic as a z value (1992). Its p means nothing if patterns
      are sparse and effects weak: see `is_off_centre`.
    - `stukel` is the likelihood-ratio test for adding η² on each side of 0 (Stukel 1988).
    - `sum_of_squares` is Σ(y - p)² as a z value (Copas 1989; Hosmer and others 1997).

    The z values have no df. Under separation, the tests are of the rows that are not predicted
    perfectly. A test is nan where it is not valid: the z values and Stukel's for Firth's
    estimates, and all but the first two under `dispersion`.
    """
    _check_testable(fit, "Goodness-of-fit tests are", allow_dispersion=True)
    patterns, link = covariate_patterns(fit), fit.likelihood.link
    p, q = link.cdf(patterns.eta), link.survival(patterns.eta)
    pearson, deviance = (float(e @ e) for e in residuals(patterns.events, patterns.trials, p, q))
    df = len(p) - fitted_rank(fit)
    fit.remembered[is_sparse.__name__] = _is_sparse(patterns.trials, p)  # output asks this next
    tests: dict[str, tuple[float, float]] = {"deviance": (deviance, df), "pearson": (pearson, df)}
    z = {}
    fit.remembered[is_off_centre.__name__] = False
    if fit.options.dispersion is None:
        grouped = hosmer_lemeshow(fit)
        tests["hosmer_lemeshow"] = grouped.statistic, grouped.df
        if fit.options.method == "ml" and df:
            tests["stukel"] = _stukel(fit)
            spreads = _spreads(fit, patterns, p, q)
            excesses = np.array([pearson - df, (patterns.events - patterns.trials * p) @ (q - p)])
            z = dict(zip(("osius_rojek", "sum_of_squares"), excesses / spreads, strict=True))
            drift = fitted_rank(fit) / patterns.trials.mean() / spreads[0]
            fit.remembered[is_off_centre.__name__] = bool(drift > MOST_DRIFT)
    rows = {name: (*test, chi_square_p(*test)) for name, test in tests.items()}
    rows |= {name: (value, np.nan, normal_p(value)) for name, value in z.items()}
    table = [rows.get(name, (np.nan,) * 3) for name in TESTS]
    return MixedFrame(table, TESTS, ["statistic", "df", "p"], dtype=float)


@remember
def is_sparse(fit: BinaryModel) -> bool:
    """Whether the patterns are too small for a chi-square to describe the deviance or Pearson's.

    By Cochran's rule, they are when over a fifth of the expected counts are below 5.
    """
    patterns = covariate_patterns(fit)
    return _is_sparse(patterns.trials, fit.likelihood.link.cdf(patterns.eta))


def is_off_centre(fit: BinaryModel) -> bool:
    """Whether Osius and Rojek's z is too far from mean 0, in a true model, to give a p.

    It takes k from Pearson's statistic for the estimates. But single trials lose almost nothing
    to them, and with m trials a pattern about k/m too much is taken. Where effects are weak the
    statistic hardly varies, and that error is many of its standard deviations.
    """
    if is_off_centre.__name__ not in fit.remembered:
        goodness_of_fit(fit)
    return bool(fit.remembered[is_off_centre.__name__])


def _is_sparse(trials: Vector, p: Vector) -> bool:
    return bool((trials * np.array([p, 1 - p]) < 5).mean() > 0.2)


def hosmer_lemeshow(fit: Scored, groups: int = 10, rule: Rule = "sas") -> HosmerLemeshow:
    """Σ (O - E)² / (E (1 - E/n)) over groups of rising risk (Hosmer and Lemeshow 1980).

    `"sas"` fills groups of equal size in turn, and `"quantile"` cuts at R's default quantiles.
    Neither splits equal probabilities. The df are the groups formed, less 2 if the probabilities
    were fitted to these rows.
    """
    _check_testable(fit, "The Hosmer-Lemeshow test is")
    rows = predictions(fit)
    tally = rows.tally
    if isinstance(fit, BinaryModel):
        tally = tally.take(np.abs(tally.score) < CERTAIN / 2)
    return grouped_test(tally, groups, rule, 2 * rows.in_sample)


def covariate_patterns(fit: BinaryModel) -> Patterns:
    keys = collect(fit.sample.compact, pattern_keys)
    eta, events, trials = collect(fit.compact, _counts, fit.likelihood, fit.solution.theta)
    is_open = np.abs(eta) < CERTAIN / 2
    ranked = np.sort(keys[is_open])
    shared = np.unique(ranked[1:][ranked[1:] == ranked[:-1]])
    rows, at = _find(shared, keys)
    is_open[rows] = False
    merged = np.zeros((3, len(shared)))
    merged[0, at] = eta[rows]
    merged[1:] = [np.bincount(at, part[rows], len(shared)) for part in (events, trials)]
    eta, events, trials = map(np.append, merged, (eta[is_open], events[is_open], trials[is_open]))
    return Patterns(eta, events, trials, shared)


def _find(shared: Array, keys: Array) -> tuple[Integers, Integers]:
    """The rows whose keys are among the shared ones, and where."""
    at = np.searchsorted(shared, keys)
    rows = np.flatnonzero(at < len(shared))
    rows = rows[shared[at[rows]] == keys[rows]]
    return rows, at[rows]


def _check_testable(fit: Scored, subject: str, *, allow_dispersion: bool = False) -> None:
    if not isinstance(fit, BinaryModel):
        cause, remedy = fit.dependence, "Use calibration() and its plot."
    else:
        if fit.solution.limit is not None and fit.counts.n_certain == fit.n:
            raise LogitkitError(
                f"{subject} undefined under complete separation, where every outcome is "
                "predicted perfectly. Use fewer terms."
            )
        dispersion = fit.options.dispersion
        is_dispersed = dispersion == "williams" or bool(dispersion and not allow_dispersion)
        cause = "clusters" if fit.cluster else f'dispersion="{dispersion}"' * is_dispersed
        cause = "sampling weights" if fit.is_weighted else cause
        remedy = 'Use linearity(test="wald") and interactions(test="wald").'
    if cause:
        raise LogitkitError(
            f"{subject} not valid with {cause}: trials must be independent and count equally. "
            + remedy
        )


def fitted_rank(fit: Model) -> int:
    """The number of parameters that are fitted to the rows not predicted perfectly."""
    return fit.k if fit.solution.limit is None else fit.solution.limit.free.shape[1]


def _spreads(fit: BinaryModel, patterns: Patterns, p: Vector, q: Vector) -> Vector:
    """The standard deviations of Pearson's statistic and of the sum of squares.

    Each variance is less by g'Vg, where g is the statistic's expected slope in theta.
    """
    m, tilt, shared = patterns.trials, q - p, patterns.shared
    rows = fit.sample.compact.map(_weighted_by_pattern, shared, m[: len(shared)])
    rows = fit.solution.limiting(rows.map(fit.basis.block), fit.likelihood)
    gradients = rows.sum(_gradients, fit.likelihood, fit.solution.theta)
    explained = np.einsum("ij,ij->j", gradients, inverse_information(fit) @ gradients)
    with np.errstate(divide="ignore", over="ignore", invalid="ignore"):
        totals = np.array([(2 - 2 / m + tilt**2 / (m * p * q)).sum(), (m * p * q) @ tilt**2])
        left = totals - explained
        is_defined = np.isfinite(left) & (left > CANCELLED * np.maximum(totals, 1e-9))
    return np.sqrt(np.where(is_defined, left, np.nan))


def _weighted_by_pattern(block: Block, shared: Array, trials: Vector) -> Block:
    """Each row's weight becomes its share of its pattern's trials."""
    weight = np.ones(len(block))
    if len(shared):
        rows, at = _find(shared, pattern_keys(block))
        weight[rows] = block.size()[rows] / trials[at]
    return replace(block, weight=weight)


def _gradients(block: Block, family: Binary, theta: Vector) -> Matrix:
    """Pearson's statistic has a term for each pattern, and the sum of squares for each trial."""
    link, eta = family.link, family.eta(block, theta)
    tilt = (link.survival(eta) - link.cdf(eta)) * ~family.certain(block)
    density_ratio = link.score(eta, 1.0) - link.score(eta, -1.0)  # f/pq
    slopes = tilt * [block.weighted(density_ratio), block.size() * link.density(eta)]
    return block.x.rmatvec(slopes.T)


def _stukel(fit: BinaryModel) -> tuple[float, int]:
    rows = fit.compact.map(_with_tails, fit.likelihood, fit.solution.theta)
    rows = rows if fit.sample.shelved else rows.cache()
    basis, _, estimate = fit_rows(fit.likelihood, rows, fit.k + 2)
    return max(2 * (estimate.loglik - fit.solution.loglik), 0.0), basis.rank - fitted_rank(fit)


def _with_tails(block: Block, family: Binary, theta: Vector) -> Block:
    if (certain := family.certain(block)).any():
        block = block.take(~certain)
    x, eta = block.x, family.eta(block, theta)
    # As a factor times η², the two columns need no copy of the others.
    sides = np.where(np.abs(eta) > NO_SIGN, eta < 0, 2)
    tails = Indicators(sides, np.array([x.width, x.width + 1]), eta**2)
    return block.with_x(replace(x, width=x.width + 2, factors=(*x.factors, tails)))


def _counts(block: Block, family: Binary, theta: Vector) -> tuple[Vector, Vector, Vector]:
    return family.eta(block, theta), family.outcomes(block)[:, 1], block.size()


def pattern_keys(block: Block) -> Array:
    """A 64-bit hash of each row of the design. Among a million, a clash has odds of 3e-8."""
    columns = [*block.x.numbers.T, *([] if block.offset is None else [block.offset])]
    for factor in block.x.factors:
        values = factor.scaled(1.0 * (factor.effect | (factor.codes < len(factor.columns))))
        columns += [values, factor.codes * (values != 0)]
    keys = np.zeros(len(block), dtype=np.uint64)
    for column in columns:
        # Adding 0 gives -0 the bits of 0.
        keys = pd.util.hash_array(keys + np.add(column, 0.0, dtype=float).view(np.uint64) + 1)
    return keys
