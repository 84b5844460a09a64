"""More variation among grouped rows than the binomial allows."""

from dataclasses import replace

import numpy as np

from logitkit.base.arrays import Matrix, Vector
from logitkit.base.errors import ConvergenceError, LogitkitError
from logitkit.estimate.blocks import repeats
from logitkit.estimate.covariance import expected_inverse
from logitkit.likelihoods.binary import Binary, saturated_loglik
from logitkit.rows.block import Block
from logitkit.rows.protocol import Rows
from logitkit.solve.maximum import Estimate, supremum
from logitkit.solve.newton import LogLikelihood

MOST_ROUNDS = 200
TOLERANCE = 1e-11
# φ is a correlation. Among few rows its estimate can pass 1, but not this.
MOST_PHI = 1000


def scale_factor(family: Binary, rows: Rows[Block], estimate: Estimate, kind: str) -> float:
    """Pearson's chi-square or the deviance over its df, on the rows as given."""
    pearson, df = _pearson(family, estimate.limiting(rows, family), estimate)
    deviance = 2 * (rows.sum(saturated_loglik) - estimate.loglik)
    factor = (pearson if kind == "pearson" else deviance) / df
    if factor < 1e-10:
        raise LogitkitError("Every row is fitted exactly, so dispersion is 0. Leave it out.")
    return factor


def williams(family: Binary, rows: Rows[Block], estimate: Estimate) -> tuple[Estimate, float]:
    """Weights 1/(1 + φ(m - 1)), with φ such that Pearson's statistic is its df (Williams 1982).

    φ is 0 where the rows vary less than the binomial does. The estimate's `loglik` is the
    unweighted one, and its `peak` is the weighted fit.
    """
    phi, low, high, last = 0.0, 0.0, np.inf, np.inf
    for _ in range(MOST_ROUNDS):
        weighted = estimate.limiting(rows.map(downweighted, phi), family)
        pearson, df = _pearson(family, weighted, estimate)
        inverse = expected_inverse(family, weighted, estimate)
        slope = weighted.sum(_excess_slope, family, estimate.theta, inverse)
        if slope <= 0:
            raise LogitkitError("Williams's method needs rows of more than one trial.")
        low, high = (phi, high) if pearson > df else (low, phi)
        if low >= MOST_PHI:
            raise LogitkitError(
                "Williams's weights cannot explain rows that are so far from the fit. Look for "
                "outliers among the residuals of a fit without dispersion, or try another link."
            )
        step = min((pearson - df) / slope, 2 * MOST_PHI)
        # Among few rows of unequal size, Williams's own steps can swing for ever.
        if high < np.inf and not (low <= phi + step <= high and abs(step) < last / 2):
            step = (low + high) / 2 - phi
        phi, last = phi + step, abs(step)
        if last < TOLERANCE:
            plain = LogLikelihood(family, estimate.limiting(rows, family)).totals(estimate.theta)
            return replace(estimate, loglik=float(plain.loglik), peak=estimate), phi
        objective = LogLikelihood(family, rows.map(downweighted, phi))
        estimate = supremum(objective, start=estimate.theta, exists=estimate.limit is None)
    raise ConvergenceError('Williams\'s weights did not settle. Use dispersion="pearson".')


def downweighted(block: Block, phi: float) -> Block:
    assert block.trials is not None
    return replace(block, weight=block.weighted(1 / (1 + phi * (block.trials - 1))))


def _pearson(family: Binary, rows: Rows[Block], estimate: Estimate) -> tuple[float, float]:
    """Perfectly predicted rows, and the parameters that they take, count in neither."""
    statistic, n = rows.sum(_pearson_terms, family, estimate.theta)
    df = n - (len(estimate.theta) if estimate.free is None else estimate.free.shape[1])
    if df <= 0:
        raise LogitkitError(
            "The model has a parameter for every row, so none is left to estimate dispersion. "
            "Use fewer terms, or leave dispersion out."
        )
    return statistic, df


def _pearson_terms(block: Block, family: Binary, theta: Vector) -> tuple[float, float]:
    eta = family.eta(block, theta)
    u, w = family.slopes(block, eta), family.fisher_weights(block, eta)
    counts = ~family.certain(block) * repeats(block)
    return float((u[w > 0] ** 2 / w[w > 0]).sum()), float(counts.sum())


def _excess_slope(block: Block, family: Binary, theta: Vector, inverse: Matrix) -> float:
    """How fast the expectation of Pearson's statistic grows with the true φ."""
    assert block.trials is not None
    freq = repeats(block)
    h = family.fisher_weights(block, family.eta(block, theta)) / freq * block.x.quadratic(inverse)
    return float(np.sum(block.weighted((block.trials - 1) * (1 - h)), where=~family.certain(block)))
