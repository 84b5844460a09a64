"""Finding the rows that a model can predict perfectly, and the limit that its fit tends to."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from logitkit.base.arrays import Mask, Matrix, Vector
from logitkit.likelihoods.protocol import Likelihood, SignedRows
from logitkit.rows.block import Block
from logitkit.rows.protocol import Rows, collect
from logitkit.rows.spread import spread
from logitkit.solve.aliasing import ALIASED, separate_columns
from logitkit.solve.cone import Cone, distinct, most_negative
from logitkit.solve.linalg import null_space, product_without_dust
from logitkit.solve.newton import LogLikelihood, Solution

# A unit row whose product with a unit direction is above this is moved by it.
MOVED = 1e-9
# Terms that cancel to this share of their size have cancelled exactly.
CANCELLED = 1e-8
# A row is under suspicion if a Newton step still removes this share of its score.
SUSPECT = 0.1
ROWS_A_DIRECTION = 200
# A value this many typical deviations from 0 is an outlier.
FAR = 1e3


class Escape(NamedTuple):
    """Directions that together move every perfectly predicted row."""

    metric: Matrix
    """Gives a signed row its squared length."""
    directions: Matrix

    def moved(self, unit: SignedRows) -> Mask:
        return (unit.x.matvec(self.directions) * unit.sign[:, None]).max(axis=1) > MOVED

    def block(self, block: Block, likelihood: Likelihood) -> Block:
        return likelihood.limiting(block, self.moved(_unit_rows(block, likelihood, self.metric)))


@dataclass(frozen=True, eq=False)
class Limit:
    """What is left of a model whose likelihood has no maximum."""

    escape: Escape
    free: Matrix
    """The directions in which the limiting model is fitted."""
    null: Matrix
    """The directions that move none of the rows left."""
    cone: Matrix
    """The perfectly predicted rows, projected on those."""
    is_complete: bool

    def rows(self, rows: Rows[Block], likelihood: Likelihood) -> Rows[Block]:
        return rows.map(self.escape.block, likelihood).cache()

    def verdicts(self, functions: Matrix) -> Vector:
        """For each linear function of theta: 0 if it is finite, ±inf, or nan if undetermined."""
        projected = product_without_dust(functions, self.null, CANCELLED)
        lengths = np.linalg.norm(projected, axis=1)
        verdicts = np.where(lengths > 0, np.nan, 0)
        waiting = np.flatnonzero(lengths)
        unit = projected[waiting] / lengths[waiting, None]
        cone = Cone.of(self.cone)
        for sign in (1, -1):
            targets, where = sign * unit, waiting
            while len(where):
                witness = cone.witness(targets[0])
                # One answer settles every equal target, and one witness all that it refutes.
                done = np.abs(targets - targets[0]).max(axis=1) < 1e-13
                if witness is None:
                    verdicts[where[done]] = sign * np.inf
                else:
                    done |= targets @ witness < -MOVED
                targets, where = targets[~done], where[~done]
        return verdicts


def find_limit(
    objective: LogLikelihood, constraints: Matrix | None, hint: Solution | None = None
) -> Limit | None:
    """None if the rows overlap in every direction d with constraints·d = 0.

    A `hint` confines the search to what the solver was chasing when it stopped. That is quick
    for wide models, and all that it finds is true, but it can miss something.
    """
    likelihood, rows = objective.likelihood, objective.rows
    scale = likelihood.expand(_robust_scale(rows))
    metric = scale @ scale.T
    if constraints is not None:
        scale = scale @ null_space(constraints @ scale)
    signed = rows.map(_unit_rows, likelihood, metric).cache()
    within = scale
    if hint is not None:
        _, within = _split(rows.map(_unsuspected, likelihood, metric, hint).cache(), scale)
    left, found = signed, []
    while (direction := _separating_direction(left, within)) is not None:
        found.append(direction)
        left = left.map(_without_moved, direction).cache()
    if not found:
        return None
    free, null = _split(left, scale)
    if not null.shape[1]:
        return None
    escape = Escape(metric, np.column_stack(found))
    cone = distinct(collect(signed, _projected, escape, null))
    return Limit(escape, free, null, cone, is_complete=not left.sum(_count))


def _separating_direction(signed: Rows[SignedRows], within: Matrix) -> Vector | None:
    """Rows overlap just when minus their sum is a non-negative combination of them (Stiemke)."""
    if not within.shape[1]:
        return None

    def violators(direction: Vector, count: int) -> Matrix:
        rows = collect(signed, _violators, within, direction, count)
        return rows[most_negative(rows @ direction, count)]

    witness = Cone(violators, within.shape[1]).witness(-signed.sum(_total) @ within)
    if witness is None or not signed.sum(_count_moved, within @ witness):
        return None
    return within @ witness


def _split(signed: Rows[SignedRows], scale: Matrix) -> tuple[Matrix, Matrix]:
    """The span of `scale`, as directions that move these rows and directions that do not."""
    stride = signed.n // (ROWS_A_DIRECTION * max(scale.shape[1], 1))
    if stride < 2:
        return _split_by_all(signed, scale)
    # What moves a few of the rows needs no look at the rest.
    moving, doubtful = _split_by_all(signed.map(_every, stride).cache(), scale)
    rarely_moving, null = _split_by_all(signed, doubtful)
    return np.hstack([moving, rarely_moving]), null


def _split_by_all(signed: Rows[SignedRows], scale: Matrix) -> tuple[Matrix, Matrix]:
    gram = signed.sum(_gram, scale)
    floors = np.full(len(gram), ALIASED**2 * signed.sum(_count))
    mix, null = separate_columns(gram, lambda mix: signed.sum(_gram, scale @ mix), floors)
    directions = product_without_dust(scale, mix, CANCELLED / 100)
    return directions[:, ~null], directions[:, null]


def _robust_scale(rows: Rows[Block]) -> Matrix:
    """The map that centres columns at their medians and scales by a typical deviation."""
    width, columns, centre, typical, extreme = spread(rows)
    scale = np.eye(width)
    scale[0, columns] -= centre
    # An outlier would shrink the rest of its row to nothing, so the scale meets it halfway.
    scale[:, columns] /= typical * np.sqrt(np.maximum(np.abs(extreme) / typical / FAR, 1))
    return scale


def _unit_rows(block: Block, likelihood: Likelihood, metric: Matrix) -> SignedRows:
    x, sign = likelihood.signed_rows(block)
    lengths = np.sqrt(x.quadratic(metric))
    return SignedRows(x, sign / np.where(lengths > 0, lengths, 1))


def _unsuspected(block: Block, family: Likelihood, metric: Matrix, hint: Solution) -> SignedRows:
    x, sign = _unit_rows(block, family, metric)
    return SignedRows(x, sign * (family.step_ratios(block, hint.theta, hint.step) < SUSPECT))


def _margins(signed: SignedRows, direction: Vector) -> Vector:
    return signed.x.matvec(direction) * signed.sign


def _without_moved(signed: SignedRows, direction: Vector) -> SignedRows:
    return SignedRows(signed.x, np.where(_margins(signed, direction) > MOVED, 0, signed.sign))


def _count_moved(signed: SignedRows, direction: Vector) -> int:
    return int(np.count_nonzero(_margins(signed, direction) > MOVED))


def _every(signed: SignedRows, stride: int) -> SignedRows:
    return SignedRows(signed.x.take(slice(None, None, stride)), signed.sign[::stride])


def _count(signed: SignedRows) -> int:
    return int(np.count_nonzero(signed.sign))


def _total(signed: SignedRows) -> Vector:
    return signed.x.rmatvec(signed.sign)


def _gram(signed: SignedRows, directions: Matrix) -> Matrix:
    return signed.x.transformed(directions).gram(signed.sign**2)


def _violators(signed: SignedRows, within: Matrix, direction: Vector, count: int) -> Matrix:
    rows = most_negative(_margins(signed, within @ direction), count)
    return signed.x.take(rows).matvec(within) * signed.sign[rows, None]


def _projected(signed: SignedRows, escape: Escape, null: Matrix) -> Matrix:
    moved = escape.moved(signed)
    rows = product_without_dust(signed.x.take(moved).dense(), null, CANCELLED / 1e4)
    lengths = np.linalg.norm(rows, axis=1) * np.sign(signed.sign[moved])
    return distinct(rows[lengths != 0] / lengths[lengths != 0, None])
