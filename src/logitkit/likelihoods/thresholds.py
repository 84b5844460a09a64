"""Where the parameters of a cumulative model stand, and the algebra of that arrangement.

With m thresholds, bound j of a row is theta_j - x'b_j. Column 0 of the design, the intercept,
stands for the thresholds. It and each nonproportional column have m parameters in a row; every
other column has one, which all bounds share.
"""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from logitkit.base.arrays import Integers, Matrix, Vector
from logitkit.likelihoods.intervals import Curvature
from logitkit.rows.matrix import DesignMatrix, Indicators

# With no more levels than this, or than numbers, one product beats counting each number by level.
FEW_LEVELS = 12


@dataclass(frozen=True, eq=False)
class Slots:
    m: int
    width: int
    varying: tuple[int, ...]
    """The nonproportional columns."""

    @cached_property
    def starts(self) -> Integers:
        """Each column's first parameter, and last the number of parameters."""
        counts = np.ones(self.width, dtype=np.intp)
        counts[[0, *self.varying]] = self.m
        return np.append(0, counts.cumsum())

    @property
    def k(self) -> int:
        return int(self.starts[-1])

    @cached_property
    def table(self) -> Integers:
        """Columns by thresholds: the parameter that the column has in that bound."""
        return np.minimum(self.starts[:-1, None] + np.arange(self.m), self.starts[1:, None] - 1)

    @cached_property
    def signs(self) -> Vector:
        """The sign with which each column enters a bound."""
        return np.where(np.arange(self.width) == 0, 1.0, -1.0)

    def of(self, column: int) -> Integers:
        return np.arange(self.starts[column], self.starts[column + 1])

    def shared(self, x: DesignMatrix, theta: Vector) -> Vector:
        """x'b over the proportional columns."""
        beta = theta[self.starts[:-1]]
        beta[[0, *self.varying]] = 0
        return x.matvec(beta)

    def bounds(self, x: DesignMatrix, theta: Vector) -> Matrix:
        """Rows by thresholds."""
        if self.varying:
            return x.matvec(theta[self.table] * self.signs[:, None])
        return theta[: self.m] - self.shared(x, theta)[:, None]

    def functions(self, x: Matrix, threshold: int) -> Matrix:
        """One bound of each row, as a linear function of the parameters."""
        functions = np.zeros((len(x), self.k))
        functions[:, self.table[:, threshold]] = x * self.signs
        return functions

    def gather(self, by_bound: Matrix) -> Vector:
        """From columns by thresholds to parameters: the transpose of reading `table`."""
        signed = by_bound * self.signs[:, None]
        return np.bincount(self.table.ravel(), signed.ravel(), self.k).astype(float)

    def rows(self, x: DesignMatrix, y: Integers, lower: Vector, upper: Vector) -> DesignMatrix:
        """For each row, so much of its lower bound plus so much of its upper one.

        One of two neighbouring thresholds is even and one is odd, so the parameters of a column
        make two sets of indicators.
        """
        total, shared = -(lower + upper), np.ones(self.width)
        shared[[0, *self.varying]] = 0
        own = [np.ones(len(x)), *-x.matvec(np.eye(self.width)[:, list(self.varying)]).T]
        factors = []
        for parity in range(min(2, self.m)):
            is_upper = y % 2 == parity
            threshold, count = np.where(is_upper, y, y - 1), (self.m + 1 - parity) // 2
            codes = np.where(threshold < 0, count, np.minimum(threshold // 2, count))
            share = np.where(is_upper, upper, lower)
            for column, values in zip((0, *self.varying), own, strict=True):
                factors.append(Indicators(codes, self.of(column)[parity::2], share * values))
        for factor in x.factors:
            # The columns of one set belong to one term, so they are all shared or none is.
            if shared[factor.columns].all():
                columns = self.starts[factor.columns]
                factors.append(replace(factor, columns=columns, values=factor.scaled(total)))
        kept = shared[x.columns] > 0
        numbers = x.numbers[:, kept] * total[:, None]
        return DesignMatrix(self.k, False, numbers, self.starts[x.columns[kept]], (*factors,))

    def information(self, x: DesignMatrix, y: Integers, curvature: Curvature) -> Matrix:
        """From each row's curvature in its own two bounds."""
        if self.varying:
            information = np.zeros((self.k, self.k))
            for level in range(self.m + 1):
                rows = np.flatnonzero(y == level)
                own = Curvature(*(part[rows] for part in curvature))
                self.add_level(information, x.take(rows), level, own)
            return information
        lower, both, upper = curvature
        levels = Indicators(y, np.arange(self.m + 1))
        border = _by_threshold(x, levels, lower + both, upper + both)
        diagonal = levels.rmatvec(lower)[1:] + levels.rmatvec(upper)[:-1]
        gram = x.gram(np.maximum(lower + 2 * both + upper, 0))
        return self.bordered(diagonal, levels.rmatvec(both)[1:-1], border, gram)

    def add_level(
        self, information: Matrix, x: DesignMatrix, level: int, curvature: Curvature
    ) -> None:
        """Add what rows know through the two bounds of one level."""
        signs = np.outer(self.signs, self.signs)
        for threshold, weights in ((level - 1, curvature.lower), (level, curvature.upper)):
            if 0 <= threshold < self.m:
                slots = self.table[:, threshold]
                information[np.ix_(slots, slots)] += x.gram(weights) * signs
        if 0 < level < self.m:
            gram = x.gram(-curvature.both) * signs
            information[np.ix_(self.table[:, level - 1], self.table[:, level])] -= gram
            information[np.ix_(self.table[:, level], self.table[:, level - 1])] -= gram

    def bordered(self, diagonal: Vector, beside: Vector, border: Matrix, gram: Matrix) -> Matrix:
        """A proportional model's information: tridiagonal in the thresholds, with a border."""
        m, j = self.m, np.arange(self.m)
        information = np.zeros((self.k, self.k))
        information[j, j] = diagonal
        information[j[1:], j[:-1]] = information[j[:-1], j[1:]] = beside
        information[:m, m:] = -border[:, 1:]
        information[m:, :m] = -border[:, 1:].T
        information[m:, m:] = gram[1:, 1:]
        return information


@lru_cache(maxsize=64)
def slots(m: int, width: int, varying: tuple[int, ...]) -> Slots:
    return Slots(m, width, varying)


def _by_threshold(x: DesignMatrix, levels: Indicators, lower: Vector, upper: Vector) -> Matrix:
    """Thresholds by columns: the sums of x, times each row's weights at its own two bounds."""
    n_levels = len(levels.columns)
    if n_levels > min(len(x.columns), FEW_LEVELS):
        return _by_level(x, levels, lower)[1:] + _by_level(x, levels, upper)[:-1]
    weights, own = np.zeros((n_levels + 1) * len(x)), levels.codes * len(x) + np.arange(len(x))
    weights[own], weights[len(x) :][own] = lower, upper
    return x.rmatvec(weights.reshape(n_levels + 1, len(x))[1:-1].T).T


def _by_level(x: DesignMatrix, levels: Indicators, w: Vector) -> Matrix:
    """Levels by columns: the sums of w·x. Its cost does not grow with the number of levels."""
    sums = np.zeros((len(levels.columns), x.width))
    sums[:, x.columns] = levels.rmatvec(np.multiply(x.numbers, w[:, None], order="F"))
    for factor in x.factors:
        sums[:, factor.columns] = levels.cross(factor, w)
    return sums
