"""Firth's penalty: half the log determinant of the expected information (Firth 1993)."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from logitkit.base.arrays import Array, Matrix, Vector
from logitkit.likelihoods.binary import Binary
from logitkit.likelihoods.links import log_weight_slopes
from logitkit.likelihoods.protocol import Totals
from logitkit.rows.block import Block
from logitkit.solve.linalg import invert_each, solve
from logitkit.solve.newton import LogLikelihood

# Where the penalty adds less than this to a row's weight, its curvature hardly matters.
SLIGHT = 0.05
# The exact curvature has a term for each pair of rows, and is found for so many rows of a block:
# among more, for those of highest leverage whose linear predictor has a variance above LOOSE.
MOST_PAIRED, LOOSE = 256, 0.5
# With more inflation a step has gone so far into a tail that the leverages are noise.
OVERSHOT = 1e13


@dataclass(frozen=True, eq=False)
class Penalised(LogLikelihood):
    """It has a maximum whatever the data, and it keeps this penalty under any constraint.

    Its information is exact for one point and few rows, and otherwise a little too large.
    """

    likelihood: Binary

    def totals(self, theta: Array) -> Totals:
        plain = super().totals(theta)
        fisher = plain.information
        if not self.likelihood.is_canonical:
            fisher = self.summed(self.likelihood.expected_information, theta)
        inverse, log_det = invert_each(fisher, OVERSHOT)
        loglik: Any = plain.loglik + log_det / 2
        if not np.isfinite(loglik).any():
            return plain._replace(loglik=loglik)
        score, bound, excess = self.summed(_penalty_terms, theta, self.likelihood, inverse)
        if not np.isfinite(score).any():
            return plain._replace(loglik=loglik - np.inf)
        information = plain.information + bound
        if np.ndim(excess) and solve(information - excess, score) is not None:
            information -= excess
        return Totals(loglik, plain.score + score, information, 0.0)

    def score(self, theta: Vector) -> Vector:
        return self.totals(theta).score


@np.errstate(over="ignore", invalid="ignore")  # where a trial step leaves next to no information
def _penalty_terms(
    block: Block, theta: Array, family: Binary, inverse: Array
) -> tuple[Array, Array | float, Array | float]:
    """The penalty's gradient, a bound on its curvature, and what can be taken off that bound.

    With h the leverages and r the slope in eta of ln w, the gradient is X'(h r)/2.
    """
    x, eta = block.x, family.eta(block, theta)
    w, variances = family.fisher_weights(block, eta), x.quadratic(inverse)
    r, bend = log_weight_slopes(family.link, eta)
    score, shares = x.rmatvec(w * variances * r) / 2, np.abs(variances * bend) / 2
    if not (shares > SLIGHT).any():
        return score, 0.0, 0.0
    if theta.ndim > 1:
        return score, x.gram(w * shares), 0.0
    rows = np.arange(len(w)) if len(w) <= MOST_PAIRED else np.flatnonzero(variances > LOOSE)
    if len(rows) > MOST_PAIRED:
        rows = rows[np.argpartition((w * variances)[rows], -MOST_PAIRED)[-MOST_PAIRED:]]
    return score, x.gram(w * shares), _excess(x.take(rows).dense(), w[rows], r[rows], inverse)


def _excess(x: Matrix, w: Vector, r: Vector, inverse: Matrix) -> Matrix:
    """Half the sum over pairs of rows of P² d d': P is their hat value, d their gap in r·x."""
    z, a = x * np.sqrt(w)[:, None], x * r[:, None]
    squares = np.square(z @ inverse @ z.T)
    return a.T @ (a * squares.sum(axis=1)[:, None] - squares @ a) / 2
