"""Profile limits and tests of many functions c'theta at once, where Newton's method finds them.

Each is a point on the ridge along which the other parameters are at their best. It is reached
by stepping in c'theta and in the others together (Venzon and Moolgavkar 1988).
"""

import numpy as np

from logitkit.base.arrays import Array, Matrix, Vector
from logitkit.likelihoods.binary import Binary
from logitkit.solve.linalg import invert_each, times
from logitkit.solve.maximum import Estimate
from logitkit.solve.newton import SLACK, LogLikelihood

# A step this short, in squared standard errors, leaves an error of about that size.
SHORT_STEP = 1e-9
# Nor is a step needed that, at the rate so far, would be shorter than this.
NEXT_STEP = 1e-13
# Points that are left after so many steps go on alone, which gives Firth's exact information.
SHARED_STEPS, MOST_STEPS = 12, 24
MOST_INFLATION = 1e14


def on_ridges(objective: LogLikelihood, peak: Estimate, functions: Matrix, depth: float) -> Matrix:
    """For each function: the two values at which the drop is `depth`, and the drop at 0.

    The functions must be finite at the peak. A result is nan where the steps strayed.
    """
    c, side = np.repeat(functions, 3, axis=0), np.tile([-1.0, 1.0, 0.0], len(functions))
    estimate, pull = c @ peak.theta, c @ peak.inverse
    variance = np.vecdot(c, pull)
    move = np.where(side, side * np.sqrt(2 * depth * variance), -estimate)
    theta = peak.theta + pull * (move / variance)[:, None]
    found, live = np.full(len(c), np.nan), np.arange(len(c))
    last_length, last_drop = np.zeros(len(c)), np.full(len(c), np.inf)
    for count in range(MOST_STEPS):
        loglik, score, information = _totals(objective, theta, together=count < SHARED_STEPS)
        with np.errstate(all="ignore"):
            inverse, is_usable = _inverses(information, peak.free)
            drop, climb, pull = peak.loglik - loglik, times(inverse, score), times(inverse, c)
            variance = np.vecdot(c, pull)
            # The slope of the profile where the step lands, by the quadratic approximation.
            room = 2 * (depth - drop) + np.vecdot(climb, score)
            to_limit = np.sqrt(np.maximum(room, 0) / variance)
            slope = np.where(side, side * to_limit, -np.vecdot(c, theta + climb) / variance)
            step = climb + slope[:, None] * pull
            theta, length = theta + step, np.vecdot(step, times(information, step))
            value, gain = np.vecdot(c, theta), np.vecdot(step, score)
            result = np.where(side, value, drop - gain + length / 2)
            # Far down a straight slope there is no curvature, and any step would seem short.
            miss = np.maximum(abs(gain), abs(depth - drop)) ** 2
            length = np.maximum(length, np.where(side, miss, abs(slope * value)) / (1 + abs(drop)))
            ceiling = np.where(side, 50 * (1 + depth), last_drop + SLACK * (1 - peak.loglik))
            is_usable &= drop < ceiling
            is_done = (length < SHORT_STEP) | (length**2 < last_length * NEXT_STEP)
            is_found = is_usable & is_done & (side * (value - estimate) >= 0)
        found[live[is_found]] = result[is_found]
        last_length, last_drop = np.minimum(length, 1), drop
        if not (going := is_usable & ~is_done & np.isfinite(length)).any():
            break
        if not going.all():
            live, c, side, estimate, theta, last_length, last_drop = (
                each[going] for each in (live, c, side, estimate, theta, last_length, last_drop)
            )
    return found.reshape(-1, 3)


def _totals(
    objective: LogLikelihood, thetas: Matrix, *, together: bool
) -> tuple[Vector, Matrix, Array]:
    """The first axis of each runs over the points."""
    if together and len(thetas) > 2 and isinstance(objective.likelihood, Binary):
        totals = objective.totals(thetas.T)
        return np.asarray(totals.loglik), totals.score.T, totals.information
    loglik, score, information, _ = map(np.array, zip(*map(objective.totals, thetas), strict=True))
    return loglik, score, information


def _inverses(information: Array, free: Matrix | None) -> tuple[Array, Array]:
    """As `invert`, for each matrix, and whether it could be inverted."""
    if free is not None:
        inner, is_usable = _inverses(free.T @ information @ free, None)
        return free @ inner @ free.T, is_usable
    inverse, log_det = invert_each(information, MOST_INFLATION)
    return inverse, np.isfinite(log_det)
