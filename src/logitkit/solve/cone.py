"""Is a vector a non-negative combination of many rows? Least squares on a working set decides."""

from collections.abc import Callable

import numpy as np
from scipy import linalg
from scipy.linalg import blas

from logitkit.base.arrays import Integers, Matrix, Vector
from logitkit.base.errors import ConvergenceError

# For unit rows and a unit direction, a product this near 0 is 0.
ON_THE_PLANE = 1e-11
# A residual counts as 0 below this, plus the rounding of the terms that were added up.
REACHED = 1e-10
ROUNDING = 1e-14
ROWS_A_DIMENSION = 10
SHORTLIST = 20
# A search takes two or three.
MOST_STEPS_A_DIMENSION = 200


class Cone:
    """The non-negative combinations of some unit rows.

    `violators(d, count)` gives up to `count` rows with the most negative products with d.
    """

    def __init__(self, violators: Callable[[Vector, int], Matrix], width: int) -> None:
        self._violators = violators
        self._working = np.empty((0, width))

    @classmethod
    def of(cls, rows: Matrix) -> "Cone":
        return cls(lambda d, count: rows[most_negative(rows @ d, count)], rows.shape[1])

    def witness(self, target: Vector) -> Vector | None:
        """None if the target is in the cone, else a unit d with target'd < 0 <= every row'd.

        It finds the face nearest to the target, as Lawson and Hanson (1974, ch. 23) do.
        SciPy's `nnls` lets in rows that depend on the face's, and then reaches any target by
        vast multiples of their rounding errors. Such rows are the rule here.
        """
        face, count = _Face(target), ROWS_A_DIMENSION * len(target)
        for _ in range(MOST_STEPS_A_DIMENSION * len(target)):
            if face.away is None:
                return None
            if not face.admit(self._working):
                worst = self._violators(face.away, count)
                self._working = np.concatenate([worst, self._working[: 2 * count]])
                if not face.admit(worst):
                    return face.away
        raise ConvergenceError(
            "Separation could not be decided. Look for extreme values and near copies among the "
            "predictors."
        )


class _Face:
    """Independent rows, as a QR factorisation, whose positive shares come nearest a target."""

    def __init__(self, target: Vector) -> None:
        self._target, self._length = target, np.sqrt(target @ target)
        self._q, self._r = np.eye(len(target), order="F"), np.empty((len(target), 0), order="F")
        self._shares = np.empty(0)
        self.away = self._away()
        """The unit direction from the target to that point, or None if it is reached."""

    def admit(self, rows: Matrix) -> bool:
        """Take in the row that leads most directly to the target, if any leads there."""
        assert self.away is not None
        products = rows @ self.away
        while len(rows) and products[best := products.argmin()] < -ON_THE_PLANE:
            # What is left of a combination of the face's rows is only rounding.
            if -products[best] > ROUNDING * np.abs(self._solve(rows[best])).sum():
                self._insert(rows[best])
                return True
            products[best] = 0
        return False

    def _insert(self, row: Vector) -> None:
        self._q, self._r = linalg.qr_insert(
            self._q, self._r, row, len(self._shares), "col", check_finite=False
        )
        shares = np.append(self._shares, 0)
        while (ideal := self._solve(self._target)).min(initial=1) < 0:
            # Go toward the best shares until one of them is 0, and let that row go.
            falling = np.flatnonzero(ideal < 0)
            parts = shares[falling] / (shares - ideal)[falling]
            first = falling[parts.argmin()]
            shares = np.delete(shares + parts.min() * (ideal - shares), first).clip(0)
            self._q, self._r = linalg.qr_delete(
                self._q, self._r, first, 1, "col", check_finite=False
            )
        self._shares = ideal
        self.away = self._away()

    def _solve(self, vector: Vector) -> Vector:
        m = self._r.shape[1]
        return blas.dtrsv(self._r[:m], vector @ self._q[:, :m]) if m else np.empty(0)

    def _away(self) -> Vector | None:
        across = self._q[:, len(self._shares) :]
        gap = self._target @ across
        distance = np.sqrt(gap @ gap)
        if distance < REACHED + ROUNDING * (self._length + self._shares.sum()):
            return None
        return across @ (gap / -distance)


def most_negative(products: Vector, count: int) -> Integers:
    """The positions of up to `count` distinct products below 0, the lowest first."""
    below = np.flatnonzero(products < -ON_THE_PLANE)
    if len(below) > (most := SHORTLIST * count):
        below = below[np.argpartition(products[below], most)[:most]]
    # Equal products nearly always come from equal rows, of which one is enough.
    return below[np.unique(products[below], return_index=True)[1][:count]]


def distinct(rows: Matrix) -> Matrix:
    """One of each set of unit rows that are equal to rounding."""
    keys = rows @ np.sqrt(np.arange(2, rows.shape[1] + 2) + np.pi)
    return rows[np.unique(keys.round(13), return_index=True)[1]]
