"""Working columns: a basis of the design that is of full rank and well conditioned."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import linalg
from scipy.linalg import lapack

from logitkit.base.arrays import Mask, Matrix, Vector
from logitkit.base.errors import LogitkitError
from logitkit.rows.block import Block, glimpse
from logitkit.rows.matrix import DesignMatrix
from logitkit.rows.protocol import Rows

# A column is aliased when this share of its centred length is left after earlier columns...
ALIASED = 1e-9
# ... or when what is left is only the rounding of its own values.
ROUNDING = 4 * np.finfo(float).eps
# A Gram matrix cannot resolve a column with less than this share of its squared length left.
WEAK = 1e-7
# A column this many deviations from 0, such as a date, is centred before anything is squared.
FAR = 100
PROBE_ROWS = 64
MOST_ROUNDS = 8
# Below this many cells, working columns are kept and not recomputed in every pass.
CACHED_CELLS = 4_000_000


@dataclass(frozen=True, eq=False)
class Basis:
    """The working columns are (X - shift)·mix. None stands for no shift, or for the identity."""

    width: int
    shift: Vector | None = None
    mix: Matrix | None = None
    aliased: tuple[int, ...] = ()
    null: Matrix | None = None
    """For each aliased column, the combination of shifted columns that is 0 in every row."""

    def shifted(self, x: DesignMatrix) -> DesignMatrix:
        return x if self.shift is None else x.shifted(self.shift)

    def apply(self, x: DesignMatrix) -> DesignMatrix:
        return self.shifted(x) if self.mix is None else self.shifted(x).transformed(self.mix)

    def block(self, block: Block) -> Block:
        return block.with_x(self.apply(block.x))

    def rows(self, rows: Rows[Block]) -> Rows[Block]:
        if self.shift is None and self.mix is None:
            return rows
        working = rows.map(self.block)
        return working.cache() if rows.n * self.width < CACHED_CELLS else working

    @cached_property
    def to_user(self) -> Matrix:
        """T, such that the coefficients of X are T times those of the working columns."""
        return self.unshift(np.eye(self.width) if self.mix is None else self.mix)

    def unshift(self, combinations: Matrix) -> Matrix:
        """Combinations of shifted columns, as combinations of the columns of X."""
        if self.shift is None:
            return combinations
        return np.vstack([combinations[0] - self.shift @ combinations, combinations[1:]])

    def working_row(self, column: int) -> Vector:
        """How a working row changes with one more unit in this column of X."""
        return np.eye(1, self.width, column)[0] if self.mix is None else self.mix[column]

    @property
    def rank(self) -> int:
        return self.width - len(self.aliased)

    def estimable(self, x: DesignMatrix) -> Mask:
        """Which rows obey the dependencies that the fitted rows had."""
        if self.null is None:
            return np.ones(len(x), dtype=bool)
        rows = self.shifted(x).dense()
        allowance = 1e-6 * np.abs(rows) + 100 * ROUNDING * np.abs(x.dense())
        return (np.abs(rows @ self.null) - allowance @ np.abs(self.null)).max(axis=1) <= 0


def find_basis(rows: Rows[Block], sample: Rows[Block] | None = None) -> Basis:
    """Columns that are independent in a `sample` are so in all rows, which saves a pass."""
    probe = glimpse(sample or rows, PROBE_ROWS)
    shift = _shift(probe)
    shifted = Basis(probe.width, shift)
    for some in (rows,) if sample is None else (sample, rows):
        gram = some.sum(_gram, shifted, None)
        if _is_clear(gram) and (shift is None or (gram.diagonal() > _rounding(gram, shift)).all()):
            return shifted
    if not np.isfinite(gram).all():
        raise LogitkitError(
            "A predictor holds values too large to square (beyond 1e150). Rescale it."
        )
    squares = gram.diagonal().copy()
    if probe.intercept:
        squares[1:] -= gram[0, 1:] ** 2 / gram[0, 0]
    floors = np.maximum(ALIASED**2 * squares, _rounding(gram, shift))
    mix, aliased = separate_columns(gram, lambda mix: rows.sum(_gram, shifted, mix), floors)
    null = mix[:, aliased] if aliased.any() else None
    return Basis(probe.width, shift, mix[:, ~aliased], (*aliased.nonzero()[0].tolist(),), null)


def centring(rows: Rows[Block]) -> Basis:
    """Shifts each number by a typical value of its own, so that its squares lose no digits."""
    x = glimpse(rows, PROBE_ROWS)
    shift = np.zeros(x.width)
    shift[x.columns] = np.sort(x.numbers, axis=0)[len(x) // 2]
    return Basis(x.width, shift)


def separate_columns(
    gram: Matrix, gram_after: Callable[[Matrix], Matrix], floors: Vector
) -> tuple[Matrix, Mask]:
    """Replace each weak column by its residual on earlier ones, until none is weak.

    Residuals are formed from the rows themselves, which resolves twice the digits that one Gram
    matrix can. Returns the unit upper triangular map, and which of its columns are null: those
    whose squared length is within `floors`.
    """
    lengths = np.sqrt(gram.diagonal())
    mix = np.eye(len(gram))
    for _ in range(MOST_ROUNDS):
        residuals, weak, null = _sweep(gram, floors)
        mix = mix @ residuals
        if not weak.any():
            break
        gram = gram_after(mix)
    null |= weak
    is_dust = (np.abs(mix) * lengths[:, None] < ALIASED / 100 * lengths) & null
    np.fill_diagonal(is_dust, False)
    mix[is_dust] = 0
    return mix, null


def _sweep(gram: Matrix, floors: Vector) -> tuple[Matrix, Mask, Mask]:
    """Cholesky in column order, passing over the columns that it cannot resolve."""
    k = len(gram)
    factor, residuals = np.zeros((k, k)), np.eye(k)
    weak, null = np.zeros(k, dtype=bool), np.zeros(k, dtype=bool)
    for j in range(k):
        left = gram[j:, j] - factor[j:, :j] @ factor[j, :j]
        if max(left[0], WEAK * gram[j, j]) <= floors[j]:
            null[j] = True
        elif left[0] < WEAK * gram[j, j]:
            weak[j] = True
        else:
            factor[j:, j] = left / np.sqrt(left[0])
    rest = weak | null
    if rest.any() and not rest.all():
        strong = factor[np.ix_(~rest, ~rest)]
        slopes = linalg.solve_triangular(strong.T, factor[np.ix_(rest, ~rest)].T)
        residuals[np.ix_(~rest, rest)] = -slopes
    return residuals, weak, null


def _is_clear(gram: Matrix) -> bool:
    if not len(gram):
        return True
    factor, failed = lapack.dpotrf(gram, lower=True)
    return not failed and bool((factor.diagonal() ** 2 > WEAK * gram.diagonal()).all())


def _rounding(gram: Matrix, shift: Vector | None) -> Vector:
    """The squared length of each column's rounding errors."""
    return ROUNDING**2 * (gram.diagonal() + (0 if shift is None else shift**2 * gram[0, 0]))


def _shift(x: DesignMatrix) -> Vector | None:
    """For each far column, one of its own values: subtracting that is exact."""
    if not x.intercept:
        return None
    values = np.sort(x.numbers, axis=0)
    middle = values[len(values) // 2]
    far = np.abs(middle) > FAR / len(values) * np.abs(values - middle).sum(axis=0)
    if not far.any():
        return None
    shift = np.zeros(x.width)
    shift[x.columns[far]] = middle[far]
    return shift


def _gram(block: Block, shifted: Basis, mix: Matrix | None) -> Matrix:
    x = shifted.apply(block.x)
    with np.errstate(over="ignore", invalid="ignore"):
        return (x if mix is None else x.transformed(mix)).gram(block.mass())
