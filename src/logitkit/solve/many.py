"""Many submodels of one likelihood, climbed side by side so that they share matrix products."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from logitkit.base.arrays import Array, Integers, Mask, Matrix, Vector
from logitkit.likelihoods.binary import Binary
from logitkit.likelihoods.protocol import Likelihood
from logitkit.rows.block import Block
from logitkit.rows.memory import FEWEST_ROWS
from logitkit.rows.protocol import Rows
from logitkit.solve.aliasing import WEAK
from logitkit.solve.linalg import invert, times
from logitkit.solve.newton import LogLikelihood
from logitkit.solve.tiles import over_tiles
from logitkit.solve.warm import thin

# A submodel that has a maximum needs about ten passes. One that separates halves its distance
# from the supremum in each, and ends within about the square root of the tolerance.
QUICK_PASSES, MOST_PASSES = 20, 70
# How far the updates may shrink a decrement and still be believed.
MOST_DRIFT = 10
# In a long block, fewer submodels than this are quicker one by one than as a narrow tile.
FEWEST_A_TILE = 10
# A sample places a maximum to about a standard error, which is a decrement of 1.
PILOT_TOLERANCE, PILOT_PASSES = 1.0, 8
# With more parameters, a sample's information costs more than the passes that it saves.
WIDEST_PILOT = 100
# Makes every inverse exist; one that leans on it is far beyond WEAK, and is not used.
RIDGE = 1e-12


class Parts(NamedTuple):
    """Each submodel's part of one information matrix, padded to the size of the largest."""

    positions: Integers
    inverses: Array
    """Zero in the padding."""
    is_clear: Mask
    """Whether the submodel's parameters are far from aliased."""


def invert_parts(information: Matrix, masks: Mask) -> Parts:
    """Each row of `masks` marks the parameters of one submodel."""
    size = int(masks.sum(axis=1).max())
    positions = np.argsort(~masks, axis=1, kind="stable")[:, :size]
    used = np.take_along_axis(masks, positions, axis=1)
    diagonal = information.diagonal()
    scale = used / np.sqrt(np.where(diagonal > 0, diagonal, 1))[positions]
    outer = scale[:, :, None] * scale[:, None, :]
    parts = information[positions[:, :, None], positions[:, None, :]] * outer
    inverses = np.linalg.inv(parts + np.eye(size) * (~used + RIDGE)[:, None, :])
    inflations = np.einsum("bii->bi", inverses)
    is_clear = ((inflations > 0) & (inflations < 1 / WEAK)).all(axis=1)
    return Parts(positions, inverses * outer, is_clear)


class Quadratic(NamedTuple):
    """A likelihood's second-order expansion about `theta`."""

    theta: Vector
    score: Vector
    information: Matrix

    def slopes(self, thetas: Matrix) -> Matrix:
        """Its score at each row of `thetas`."""
        return self.score - (thetas - self.theta) @ self.information

    def within(self, used: Mask) -> "Quadratic":
        """The same function of some parameters, with the others at 0."""
        score = self.slopes(self.theta * used)[used]
        return Quadratic(self.theta[used], score, self.information[np.ix_(used, used)])


def climb_many(
    objective: LogLikelihood, near: Quadratic, masks: Mask, tolerance: float
) -> tuple[Matrix, Vector]:
    """Each submodel's maximum, one a row, and the passes that it took: inf if not reached.

    Every climb starts at the quadratic's own maximum and goes on by scores alone, with BFGS
    updates. There is no line search: what is not reached is for `supremum`.
    """
    parts, thetas = invert_parts(near.information, masks), np.zeros(masks.shape)
    inverses, width = parts.inverses, masks.shape[1]
    first = times(inverses, near.slopes(np.zeros(width))[parts.positions])
    np.put_along_axis(thetas, parts.positions, first, axis=1)
    with np.errstate(all="ignore"):
        if width <= WIDEST_PILOT and (sample := thin(objective.rows, width)):
            thetas, inverses = _piloted(objective, sample, near, masks, parts, thetas)
        scores = partial(objective.rows.sum, _scores, objective.likelihood)
        return _climb(scores, parts, thetas, inverses, tolerance, MOST_PASSES)


def _piloted(
    objective: LogLikelihood,
    sample: Rows[Block],
    near: Quadratic,
    masks: Mask,
    parts: Parts,
    start: Matrix,
) -> tuple[Matrix, Array]:
    """Better starts, and the inverse information there. A sample that misleads only costs time.

    The likelihood is taken as `near` plus what the sample's own expansion leaves out of the
    sample's likelihood. That remainder is small, and so its sampling error is too.
    """
    likelihood, scale = objective.likelihood, objective.rows.n / sample.n
    totals = sample.sum(likelihood.totals, near.theta)
    own = Quadratic(near.theta, totals.score, totals.information)

    def scores(thetas: Matrix) -> Matrix:
        remainder = sample.sum(_scores, likelihood, thetas) - own.slopes(thetas)
        return near.slopes(thetas) + scale * remainder

    found, passes = _climb(scores, parts, start, parts.inverses, PILOT_TOLERANCE, PILOT_PASSES)
    thetas, inverses = start.copy(), parts.inverses.copy()
    # The curvature only steers, so fewer rows still will do.
    few = LogLikelihood(likelihood, thin(sample, masks.shape[1]) or sample)
    at_near, share = few.totals(near.theta).information, few.rows.n / objective.rows.n
    for i in np.flatnonzero(np.isfinite(passes)):
        information = near.information + (few.totals(found[i]).information - at_near) / share
        size, used = masks[i].sum(), np.ix_(masks[i], masks[i])
        if (inverse := invert(information[used])) is not None:
            thetas[i], inverses[i, :size, :size] = found[i], inverse
    return thetas, inverses


def _climb(
    scores_at: Callable[[Matrix], Matrix],
    parts: Parts,
    start: Matrix,
    inverses: Array,
    tolerance: float,
    most_passes: int,
) -> tuple[Matrix, Vector]:
    thetas, passes = start.copy(), np.full(len(start), np.inf)
    live = np.flatnonzero(parts.is_clear)
    positions, inverses = parts.positions[live], inverses[live]
    step = before = None
    for count in range(1, most_passes + 1):
        if not len(live):
            break
        scores = np.take_along_axis(scores_at(thetas[live]), positions, axis=1)
        if step is not None and before is not None:
            inverses = _updated(inverses, step, before - scores)
        step = times(inverses, scores)
        # A wild step can shrink an inverse to nothing, so the first one must agree.
        at_first = np.einsum("bi,bi->b", times(parts.inverses[live], scores), scores)
        decrements = np.maximum(np.einsum("bi,bi->b", step, scores), at_first / MOST_DRIFT)
        thetas[live[:, None], positions] += step
        passes[live[decrements <= tolerance]] = count
        going = np.isfinite(decrements) & (decrements > tolerance)
        live, positions, inverses, step, before = (
            each[going] for each in (live, positions, inverses, step, scores)
        )
    return thetas, passes


def _updated(inverses: Array, step: Matrix, change: Matrix) -> Array:
    curvature = np.einsum("bi,bi->b", change, step)[:, None]
    moved = times(inverses, change)
    stretch = (curvature + np.einsum("bi,bi->b", change, moved)[:, None]) / (2 * curvature)
    pair = np.stack([step, (step * stretch - moved) / curvature], axis=2)
    return inverses + pair @ pair[:, :, ::-1].transpose(0, 2, 1)


@np.errstate(all="ignore")
def _scores(block: Block, likelihood: Likelihood, thetas: Matrix) -> Matrix:
    is_narrow = len(thetas) < FEWEST_A_TILE and len(block) > FEWEST_ROWS
    if is_narrow or not isinstance(likelihood, Binary):
        return np.array([likelihood.score(block, theta) for theta in thetas])
    return over_tiles(block, likelihood.score, thetas.T).T


@np.errstate(all="ignore")
def logliks(block: Block, likelihood: Likelihood, thetas: Matrix) -> Vector:
    """The log-likelihood at each row of `thetas`."""
    if not isinstance(likelihood, Binary):
        return np.array([likelihood.totals(block, theta).loglik for theta in thetas])
    return over_tiles(block, _logliks, thetas.T, likelihood)


def _logliks(tile: Block, thetas: Matrix, family: Binary) -> Vector:
    return family.terms(tile, family.eta(tile, thetas))[0].sum(axis=0)
