"""Newton's method for a concave objective. It knows no link, family or formula."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import count
from typing import Any, Protocol

import numpy as np

from logitkit.base.arrays import Array, Matrix, Vector
from logitkit.likelihoods.protocol import Likelihood, Totals
from logitkit.rows.block import Block
from logitkit.rows.protocol import Result, Rows
from logitkit.solve.linalg import invert, solve
from logitkit.solve.tiles import over_tiles

# The decrement g'H⁻¹g is the squared distance to the maximum, in standard errors. The last step
# is still taken, so the estimate is far closer than this; the information is as close.
TOLERANCE = 1e-15
# Below this, a decrement that has stopped falling is rounding error.
NOISE = 1e-8
FLAT = 1e-13
# A step may lose this share of the log-likelihood, which is how well a sum of logs is known.
SLACK = 1e-11
MOST_STEPS = 200
MOST_CUTS = 60
FASTEST_RATE = 1e-3
# The faster scores alone converge, the fuller the thinnest direction is, and the less a distance
# from the maximum changes the information.
LEEWAY = 1e-12
# Near a maximum, each step leaves far less than this share of the decrement.
QUICK = 0.1
# Down an endless tail, each step divides the decrement by e, give or take this.
STEADY = 0.1
# A step that removes less than this share of every row's score proves that a maximum exists.
SETTLED = 0.5


class Objective(Protocol):
    def totals(self, theta: Vector) -> Totals: ...

    def score(self, theta: Vector) -> Vector: ...

    def is_settled(self, theta: Vector, step: Vector) -> bool:
        """Whether the step is small for every row, and not only for the sum."""


@dataclass(frozen=True, eq=False)
class LogLikelihood:
    """A likelihood summed over rows."""

    likelihood: Likelihood
    rows: Rows[Block]

    def summed(self, kernel: Callable[..., Result], theta: Array, *args: Any) -> Result:
        """For a binary likelihood, `theta` may have a column for each of many points."""
        if theta.ndim == 1:
            return self.rows.sum(kernel, theta, *args)
        return self.rows.sum(over_tiles, kernel, theta, *args)

    def totals(self, theta: Array) -> Totals:
        return self.summed(self.likelihood.totals, theta)

    def score(self, theta: Vector) -> Vector:
        return self.rows.sum(self.likelihood.score, theta)

    def is_settled(self, theta: Vector, step: Vector) -> bool:
        return not self.rows.sum(_count_unsettled, self.likelihood, theta, step)


def _count_unsettled(block: Block, likelihood: Likelihood, theta: Vector, step: Vector) -> int:
    return int(np.count_nonzero(likelihood.step_ratios(block, theta, step) >= SETTLED))


@dataclass(frozen=True, eq=False)
class Solution:
    """Where the solver stopped. `totals` and `inverse` are those at `theta`, before `step`."""

    theta: Vector
    step: Vector
    totals: Totals
    inverse: Matrix
    converged: bool


def maximise(
    objective: Objective,
    theta: Vector,
    free: Matrix | None = None,
    *,
    tolerance: float = TOLERANCE,
    most_steps: int = MOST_STEPS,
    patience: int | None = None,
    height_only: bool = False,
    lowest: float = -np.inf,
) -> Solution:
    """Climb from `theta`, along the columns of `free` if given.

    With a `patience`, it stops at the steady pace that betrays separation, and after so many
    steps it goes on only while it closes in quickly.
    With `height_only`, a top too flat to locate counts as reached: its height is all that is used.
    A start that is not above `lowest` is given up at once.
    """
    totals, previous, steady = objective.totals(theta), np.inf, 0
    if not lowest < totals.loglik < np.inf:
        return Solution(theta, np.zeros_like(theta), totals, totals.information, converged=False)
    for steps in count():
        exact = solve(totals.information, totals.score, free)
        step = _damped_inverse(totals.information, free) @ totals.score if exact is None else exact
        decrement = float(step @ totals.score)
        converged = (
            exact is not None
            and (decrement <= tolerance or previous <= decrement <= NOISE)
            and (
                abs(decrement) * float(totals.extremity) < SETTLED**2
                or objective.is_settled(theta, step)
            )
        )
        converged |= height_only and abs(decrement) < (FLAT if steps < most_steps else NOISE)
        steady = steady + 1 if abs(decrement * np.e - previous) < STEADY * decrement else 0
        is_doubtful = patience is not None and (
            steady > 1 or (steps >= patience and not decrement < QUICK * previous)
        )
        is_over = converged or is_doubtful or steps == most_steps
        ahead = None if is_over else _climb(objective, theta, step, totals)
        if ahead is None:
            break
        (theta, totals), previous = ahead, decrement
    inverse = invert(totals.information, free)
    if inverse is None:
        inverse = _damped_inverse(totals.information, free)
        converged = converged and height_only and bool(inverse.any())
    return Solution(theta, step, totals, inverse, converged)


def _climb(
    objective: Objective, theta: Vector, step: Vector, here: Totals
) -> tuple[Vector, Totals] | None:
    """Shorten the step until it does not go downhill."""
    floor = here.loglik - SLACK * (1 + abs(here.loglik))
    for cuts in range(MOST_CUTS):
        there = objective.totals(theta + step)
        if there.loglik >= floor:
            return theta + step, there
        step = step / (2 if cuts < 3 else 8)
    return None


def _damped_inverse(information: Matrix, free: Matrix | None) -> Matrix:
    """The inverse after the least inflation of the diagonal that makes one exist."""
    diagonal = np.abs(information.diagonal())
    diagonal = np.where(diagonal > 1e-200, diagonal, 1.0)
    # Rounding can leave a diagonal entry far below its own cross terms: then it gets a floor.
    for weights in (diagonal, np.maximum(diagonal, 1e-14 * diagonal.max())):
        for ridge in np.logspace(-12, 4, 9):
            inverse = invert(information + np.diag(ridge * weights), free)
            if inverse is not None:
                return inverse
    return np.zeros_like(information)


def approach(
    objective: Objective,
    theta: Vector,
    inverse: Matrix,
    *,
    tolerance: float = TOLERANCE,
    farthest: float = np.inf,
    loosest: float = 0.0,
) -> tuple[Vector | None, float | None]:
    """Get close by scores alone, given an approximate inverse information that BFGS refines.

    Returns the best point, and the tolerance that it should meet, if any: from `tolerance` up to
    `loosest`, the faster it converges. The point is None if the first decrement is above
    `farthest`. Nothing here is trusted: `maximise` must follow.
    """
    slowest = FASTEST_RATE
    score = objective.score(theta)
    step = inverse @ score
    decrement = float(step @ score)
    if not decrement <= farthest:
        return None, None
    while decrement > tolerance:
        new_score = objective.score(theta + step)
        change = score - new_score
        curvature = float(change @ step)
        if not curvature > 0:
            return theta, None
        moved = inverse @ change
        half = np.outer(step, step * (curvature + change @ moved) / (2 * curvature) - moved)
        inverse = inverse + (half + half.T) / curvature
        new_step = inverse @ new_score
        rate = float(new_step @ new_score) / decrement
        if not rate < 1:
            return theta, None
        theta, score, step, decrement = theta + step, new_score, new_step, decrement * rate
        if rate > 0.25:
            return theta, None
        slowest = max(slowest, rate)
        allowed = max(tolerance, min(LEEWAY / slowest**2, loosest))
        if decrement * slowest * 2 < allowed:
            return theta + step, allowed
    return theta + step, tolerance
