"""Firth's estimate, and FLIC, which refits its intercept (Puhr and others 2017)."""

import numpy as np

from logitkit.base.errors import ConvergenceError
from logitkit.likelihoods.binary import Binary
from logitkit.rows.block import Block
from logitkit.rows.protocol import Rows
from logitkit.solve.firth import Penalised
from logitkit.solve.linalg import invert
from logitkit.solve.maximum import Estimate, supremum
from logitkit.solve.newton import LogLikelihood
from logitkit.solve.warm import warm_start


def firth(
    family: Binary, rows: Rows[Block], sample: Rows[Block] | None, *, refit_intercept: bool
) -> Estimate:
    """Its `loglik` and `inverse` are the plain likelihood's, and its `peak` the penalised one."""
    plain = LogLikelihood(family, rows)
    # With many rows and no hint of separation, the penalty moves the plain estimate only a little.
    first = warm_start(plain, sample, None)
    start = first.theta if first.is_near else family.start(rows)
    peak = supremum(Penalised(family, rows), start=start, exists=True)
    totals, theta = plain.totals(peak.theta), peak.theta
    inverse, loglik = invert(totals.information), float(totals.loglik)
    if inverse is None:
        raise ConvergenceError("The information is singular. Leave out near copies of predictors.")
    if refit_intercept:
        slopes = np.eye(len(theta))[1:]
        level = supremum(plain, start=theta, constraints=slopes, exists=True)
        theta, loglik = level.theta, level.loglik
    return Estimate(theta, loglik, inverse, peak=peak)
