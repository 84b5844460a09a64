"""Where the numbers of a design lie, by measures that outliers do not move."""

from typing import NamedTuple

import numpy as np

from logitkit.base.arrays import Integers, Matrix, Vector
from logitkit.rows.block import Block, glimpse
from logitkit.rows.protocol import Rows

PROBE_ROWS = 4000
# Beside a column's largest value, a deviation this small is rounding error.
DUST = 1e-14


class Spread(NamedTuple):
    width: int
    columns: Integers
    """The design's columns of numbers. The other fields have an entry for each."""
    centre: Vector
    """The median, or 0 where no intercept can absorb it."""
    typical: Vector
    """A deviation from the centre, which is never 0."""
    extreme: Vector
    """The value that is farthest from 0."""


def spread(rows: Rows[Block]) -> Spread:
    x = glimpse(rows, PROBE_ROWS)
    each = np.arange(len(x.columns))
    ends = np.concatenate(rows.each(_ends))
    extreme = ends[np.abs(ends).argmax(axis=0), each]
    centre = np.sort(x.numbers, axis=0)[len(x) // 2] * x.intercept
    deviations = np.sort(np.abs(x.numbers - centre), axis=0)
    # Half the rows can share a value next to the centre, as a spline's zeros do, and the median
    # deviation is then that tiny gap. So this is the upper quartile of those that are not dust.
    real = np.count_nonzero(deviations > DUST * np.abs(extreme), axis=0)
    quartile = deviations[len(x) - real + 3 * (real - 1) // 4, each]
    typical = np.where(real, quartile, np.where(extreme, np.abs(extreme), 1))
    return Spread(x.width, x.columns, centre, typical, extreme)


def _ends(block: Block) -> Matrix:
    numbers = block.x.numbers
    return np.array([numbers.max(axis=0, initial=0), numbers.min(axis=0, initial=0)])
