"""Scoring predictions against rows that they may not have been fitted to."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import special

from logitkit.base.arrays import Array, Mask, Selection, Vector
from logitkit.base.errors import ConvergenceError
from logitkit.estimate.blocks import without_predictors
from logitkit.estimate.resampling import scaled
from logitkit.estimate.retrain import Trained, as_seen_by, fit_null
from logitkit.likelihoods.binary import Binary
from logitkit.likelihoods.links import LARGEST_EXPONENT
from logitkit.likelihoods.protocol import CERTAIN, Likelihood
from logitkit.metrics.association import binary_pairs
from logitkit.metrics.calibration import logit_likelihood
from logitkit.metrics.tally import count_ranked
from logitkit.rows.block import Block
from logitkit.rows.matrix import DesignMatrix
from logitkit.rows.memory import MemoryRows, block_slices
from logitkit.rows.protocol import collect
from logitkit.solve.maximum import supremum
from logitkit.solve.newton import maximise
from logitkit.stats.r2 import ORDER, likelihood_r2, probability_r2, probability_sums

BINARY_MEASURES = (*ORDER, "c", "brier", "calibration_slope")
# Linear predictors this close are equal but for rounding.
BLUR = 1e-10
# Logits are centred without the pull of any beyond this.
FAR_LOGIT = 40
# One more Newton step follows, which leaves under this share of a standard error.
SLOPE_TOLERANCE = 1e-3


def likelihood_scores(
    family: Likelihood, bare: Block, shares: Vector | None, masses: Vector, loglik: float, k: float
) -> dict[str, float]:
    """Against the null model of the rows that are scored, whose outcomes have these `masses`."""
    n = float(masses.sum())
    if not -loglik < n * LARGEST_EXPONENT / 4:
        return {}  # Cox and Snell's would overflow
    if bare.offset is None and bare.x.intercept:
        null = -n * float(special.entr(masses / n).sum())
    else:
        null = fit_null(family, bare, shares).loglik
    with np.errstate(over="ignore"):
        return likelihood_r2(np.float64(loglik), null, n, round(k))


@dataclass(frozen=True, eq=False)
class BinaryScorer:
    """A prediction is a linear predictor a row, of about ±CERTAIN where it is certain."""

    family: Binary
    names: Collection[str]
    is_calibrated: bool
    """Whether every fit has a calibration slope of 1 on its own rows."""

    def predict(self, trained: Trained, block: Block, shares: Vector) -> tuple[Array, Mask]:
        """Every row's prediction, and the rows that got the null model's for want of any other."""
        seen, unknown = as_seen_by(trained, block, shares > 0)
        theta, limit = trained.estimate.theta, trained.estimate.limit
        eta = self.family.eta(seen, theta)
        if limit is not None:
            # The drawn rows' fate is known, which spares asking about each of them.
            limiting = self.family.eta(limit.escape.block(seen, self.family), theta)
            eta = np.where(shares > 0, limiting, eta)
            others = np.flatnonzero((shares == 0) & ~unknown)
            verdicts = limit.verdicts(seen.x.take(others).dense())
            eta[others] += np.sign(verdicts) * CERTAIN
            unknown |= np.isnan(eta)
        if unknown.any():
            bare = without_predictors(block)
            eta[unknown] = self.family.eta(bare, fit_null(self.family, bare, shares).theta)[unknown]
        return eta, unknown

    def scores(self, block: Block, eta: Array, k: float) -> "BinaryScores":
        bare = without_predictors(block)
        if "c" not in self.names:
            return BinaryScores(self, bare, eta, k, slice(None))
        order = np.argsort(eta)
        return BinaryScores(self, bare.take(order), eta[order], k, order)


@dataclass(frozen=True, eq=False)
class BinaryScores:
    """One set of predictions, to be scored with the rows counted in one way or several."""

    scorer: BinaryScorer
    block: Block
    eta: Vector
    k: float
    order: Selection
    """Where these rows came from. For `c`, they were sorted by `eta`."""

    def measures(self, shares: Vector | None = None, *, own: bool = False) -> dict[str, float]:
        """A measure that is undefined is nan or absent. `own` says these rows were fitted."""
        names, block = self.scorer.names, self.block
        mass, events = block.mass(), block.weighted(block.y)
        if shares is not None:
            shares = shares[self.order]
            mass, events = mass * shares, events * shares
        n, hits = float(mass.sum()), float(events.sum())
        rate = hits / n
        if not 0 < rate < 1:
            return {}
        p = self._p
        sums = self._cuts.sum(lambda cut: probability_sums(events[cut], mass[cut], p[cut], rate))
        values = probability_r2(n, rate, sums)
        values["brier"] = (1 - values["ols"]) * rate * (1 - rate)
        loglik = float(self._logliks.sum() if shares is None else self._logliks @ shares)
        is_hopeless = self._any(self._wrong, shares)
        if not is_hopeless:
            masses = np.array([n - hits, hits])
            values |= likelihood_scores(self.scorer.family, block, shares, masses, loglik, self.k)
        if "mckelvey_zavoina" in names:
            values["mckelvey_zavoina"] = self._latent(mass / n, shares)
        if "c" in names:
            values["c"] = binary_pairs(count_ranked(self.eta, events, mass - events, blur=BLUR)).c
        if "calibration_slope" in names and not is_hopeless:
            values["calibration_slope"] = self._slope(shares, own and self.scorer.is_calibrated)
        return values

    @cached_property
    def _cuts(self) -> MemoryRows[slice]:
        """Long chains of arithmetic are quicker on runs of rows that stay in cache."""
        return MemoryRows(block_slices(len(self.eta), 1), len(self.eta))

    @cached_property
    def _p(self) -> Vector:
        return collect(self._cuts, lambda cut: self.scorer.family.link.cdf(self.eta[cut]))

    @cached_property
    def _certain(self) -> Mask:
        return np.abs(self.eta) > CERTAIN / 2

    @cached_property
    def _wrong(self) -> Mask:
        """Rows with an outcome that was given no chance."""
        if not self._certain.any():
            return self._certain
        trials = 1 if self.block.trials is None else self.block.trials
        return self._certain & (self.block.y != trials * (self.eta > 0))

    @cached_property
    def _logliks(self) -> Vector:
        terms, block, eta = self.scorer.family.terms, self.block, self.eta
        logliks = collect(self._cuts, lambda cut: terms(block.take(cut), eta[cut])[0])
        logliks[self._certain] = 0
        return logliks

    @staticmethod
    def _any(rows: Mask, shares: Vector | None) -> bool:
        return bool(rows.any() if shares is None else shares[rows].any())

    def _latent(self, weights: Vector, shares: Vector | None) -> float:
        if self._any(self._certain, shares):
            return 1.0
        # A certain row that is left has no weight, and its square is still finite.
        spread = weights @ (self.eta - weights @ self.eta) ** 2
        return float(spread / (spread + self.scorer.family.link.variance))

    def _slope(self, shares: Vector | None, is_known: bool) -> float:
        """Of a logistic fit to the logits of p. A certain prediction that is right adds nothing."""
        link, block, logit = self.scorer.family.link, self.block, self.eta
        if link.name != "logit":
            logit = link.terms(self.eta, 1.0)[0] - link.terms(self.eta, -1.0)[0]
        used = ~self._certain if shares is None else ~self._certain & (shares > 0)
        if not used.all():
            logit = logit.compress(used)
        if not len(logit) or np.ptp(logit) <= BLUR:
            return np.nan
        if is_known:
            return 1.0
        if not used.all() or shares is not None:
            counts = np.ones(len(block)) if shares is None else shares
            block = scaled(block, np.flatnonzero(used), counts)
        middle = float(np.clip(logit, -FAR_LOGIT, FAR_LOGIT).mean())
        x = DesignMatrix.of((logit - middle)[:, None], intercept=True)
        objective = logit_likelihood(replace(block, x=x, offset=None))
        found = maximise(objective, np.array([middle, 1]), tolerance=SLOPE_TOLERANCE, most_steps=8)
        if found.converged:
            return float(found.theta[1] + found.step[1])
        try:
            return float(supremum(objective).values(np.array([[0.0, 1.0]]))[0])
        except ConvergenceError:
            return np.nan
