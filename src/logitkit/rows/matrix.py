"""A design matrix whose intercept and large factors are never written out."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np

from logitkit.base.arrays import Array, Integers, Matrix, Selection, Vector

# Products here use np.dot, not @: matmul keeps the GIL when its result is small.

# Scaled rows are multiplied a tile at a time, while they are still in the core's own cache.
CELLS_A_TILE = 80_000
FEWEST_ROWS_A_TILE = 1024
SMALL = 10_000
# So many Gram matrices of a design this narrow repay writing out the products of its columns.
FEWEST_SHARING, WIDEST_SHARED = 8, 40


@dataclass(frozen=True, eq=False)
class Indicators:
    """The columns of a factor. A row is 1 in `columns[code]`; the last code has no column."""

    codes: Integers
    columns: Integers
    values: Vector | None = None
    """What stands in place of the 1, in the product of a factor and a number."""
    effect: bool = False
    """Whether the last code is -1 in every column, and not 0."""

    @property
    def n_codes(self) -> int:
        return len(self.columns) + 1

    def spread(self, by_column: Array) -> Array:
        """From one entry a column to one a code."""
        last = -by_column.sum(axis=0) if self.effect else np.zeros(by_column.shape[1:])
        return np.concatenate([by_column, last[None]])

    def fold(self, by_code: Array) -> Array:
        """From one entry a code to one a column: the transpose of `spread`."""
        return by_code[:-1] - by_code[-1] if self.effect else by_code[:-1]

    def scaled(self, by_row: Array) -> Array:
        return by_row if self.values is None else (by_row.T * self.values).T

    def rmatvec(self, u: Array) -> Array:
        if u.ndim == 1:
            return self.fold(np.bincount(self.codes, self.scaled(u), self.n_codes))
        from scipy.sparse import csc_array

        n = len(self.codes)
        entries = np.ones(n) if self.values is None else self.values
        return self.fold(csc_array((entries, self.codes, np.arange(n + 1)), (self.n_codes, n)) @ u)

    def cross(self, other: "Indicators", w: Vector) -> Matrix:
        w = self.scaled(other.scaled(w))
        cells = self.codes * other.n_codes + other.codes
        table = np.bincount(cells, w, self.n_codes * other.n_codes).reshape(self.n_codes, -1)
        return other.fold(self.fold(table).T).T

    def take(self, rows: Selection) -> "Indicators":
        values = None if self.values is None else self.values[rows]
        return Indicators(self.codes[rows], self.columns, values, self.effect)


@dataclass(frozen=True, eq=False)
class DesignMatrix:
    """X, n by `width`: column 0 is all ones if `intercept`, and `numbers` fills `columns`."""

    width: int
    intercept: bool
    numbers: Matrix
    columns: Integers
    factors: tuple[Indicators, ...] = ()

    @classmethod
    def of(cls, numbers: Matrix, *, intercept: bool = False) -> "DesignMatrix":
        width = numbers.shape[1] + intercept
        return cls(width, intercept, numbers, np.arange(intercept, width))

    @classmethod
    def stack(cls, parts: Sequence["DesignMatrix"]) -> "DesignMatrix":
        """Matrices of one layout, one above the other."""
        factors = tuple(
            replace(
                same[0],
                codes=np.concatenate([factor.codes for factor in same]),
                values=stack_optional([factor.values for factor in same]),
            )
            for same in zip(*(part.factors for part in parts), strict=True)
        )
        numbers = np.concatenate([part.numbers for part in parts])
        return replace(parts[0], numbers=numbers, factors=factors)

    def __len__(self) -> int:
        return len(self.numbers)

    @cached_property
    def _written(self) -> Matrix | None:
        """A small matrix written out: there, the number of NumPy calls is all that counts."""
        is_small = len(self) * self.width <= SMALL
        return (
            self.dense() if is_small and self.width == self.intercept + len(self.columns) else None
        )

    def matvec(self, beta: Array) -> Array:
        """X·beta, for a vector or a matrix of them."""
        if self._written is not None:
            return np.dot(self._written, beta)
        eta = self.numbers @ beta[self.columns]
        if self.intercept:
            eta += beta[0]
        for factor in self.factors:
            eta += factor.scaled(factor.spread(beta[factor.columns]).take(factor.codes, axis=0))
        return eta

    def rmatvec(self, u: Array) -> Array:
        """X'u, for a vector or a matrix of them."""
        if self._written is not None:
            return np.dot(self._written.T, u)
        total = np.empty((self.width, *u.shape[1:]))
        if self.numbers.flags.forc or u.ndim > 1:
            total[self.columns] = np.dot(self.numbers.T, u)
        else:  # np.dot would copy a slice of a column-major array
            total[self.columns] = np.einsum("ij,i->j", self.numbers, u)
        if self.intercept:
            total[0] = u.sum(axis=0)
        for factor in self.factors:
            total[factor.columns] = factor.rmatvec(u)
        return total

    def gram(self, w: Array) -> Array:
        """X'WX, for weights that are not negative; a stack of them for columns of weights."""
        if w.ndim > 1:
            if not self._shares_products(w.shape[1]):
                return np.array([self.gram(column) for column in w.T])
            return np.dot(w.T, self._products.T)[:, _triangle(self.width)[2]]
        root, (n, q) = np.sqrt(w), self.numbers.shape
        if self._written is not None:
            z = self._written * root[:, None]
            return np.dot(z.T, z)
        inner, border = np.zeros((q, q)), np.zeros(q)
        size = max(CELLS_A_TILE // (q + 1), FEWEST_ROWS_A_TILE)
        tile = np.empty_like(self.numbers[:size], dtype=float)
        for start in range(0, n, size):
            roots = root[start : start + size]
            z = tile if len(roots) == len(tile) else np.empty_like(tile[: len(roots)])
            np.einsum("ij,i->ij", self.numbers[start : start + size], roots, out=z)
            inner += np.dot(z.T, z)
            border += np.dot(roots, z)
        gram = np.zeros((self.width, self.width))
        gram[self.columns[:, None], self.columns] = inner
        if self.intercept:
            gram[0, 0] = w.sum()
            gram[0, self.columns] = gram[self.columns, 0] = border
        if self.factors:
            z = np.multiply(self.numbers, w[:, None], order="C")
        for i, factor in enumerate(self.factors):
            pieces = [(self.columns, factor.rmatvec(z))]
            pieces += [(other.columns, factor.cross(other, w)) for other in self.factors[:i]]
            for columns, piece in pieces:
                gram[factor.columns[:, None], columns] = piece
                gram[columns[:, None], factor.columns] = piece.T
            if self.intercept:
                gram[0, factor.columns] = gram[factor.columns, 0] = factor.rmatvec(w)
            squares = np.bincount(factor.codes, factor.scaled(factor.scaled(w)), factor.n_codes)
            if factor.effect:
                gram[factor.columns[:, None], factor.columns] = squares[-1]
            gram[factor.columns, factor.columns] += squares[:-1]
        return gram

    def quadratic(self, v: Array) -> Array:
        """x'Vx for each row x, with V symmetric; a column of them for each V of a stack."""
        if v.ndim > 2:
            if not self._shares_products(len(v)):
                return np.column_stack([self.quadratic(one) for one in v])
            rows, columns, _ = _triangle(self.width)
            return np.dot(self._products.T, (v[:, rows, columns] * (1 + (rows < columns))).T)
        if self._written is not None:
            return np.maximum(np.einsum("ij,ij->i", np.dot(self._written, v), self._written), 0)
        dense = replace(self, factors=())
        total = np.einsum("ij,ij->i", dense.matvec(v[:, self.columns]), self.numbers)
        if self.intercept:
            total += dense.matvec(v[:, 0])
        for i, factor in enumerate(self.factors):
            by_code = factor.spread(v[factor.columns])
            cross = np.einsum("ij,ij->i", by_code[:, self.columns][factor.codes], self.numbers)
            if self.intercept:
                cross += by_code[factor.codes, 0]
            for other in self.factors[: i + 1]:
                table = other.spread(by_code[:, other.columns].T)
                pair = other.scaled(table[other.codes, factor.codes])
                cross += pair / 2 if other is factor else pair
            total += 2 * factor.scaled(cross)
        return np.maximum(total, 0)

    def _shares_products(self, count: int) -> bool:
        is_narrow = self.width <= WIDEST_SHARED and not self.factors
        return is_narrow and (count >= FEWEST_SHARING or self._written is not None)

    @cached_property
    def _products(self) -> Matrix:
        """The products of each pair of columns, each as a row, in the order of `_triangle`."""
        x, k = self.dense().T.copy(), self.width
        products, filled = np.empty((k * (k + 1) // 2, len(self))), 0
        for j in range(k):
            np.multiply(x[j:], x[j], out=products[filled : (filled := filled + k - j)])
        return products

    def dense(self) -> Matrix:
        x = np.empty((len(self), self.width))
        x[:, self.columns] = self.numbers
        if self.intercept:
            x[:, 0] = 1
        for factor in self.factors:
            coding = factor.spread(np.eye(len(factor.columns)))
            x[:, factor.columns] = factor.scaled(coding[factor.codes])
        return x

    def take(self, rows: Selection) -> "DesignMatrix":
        factors = tuple(factor.take(rows) for factor in self.factors)
        return DesignMatrix(self.width, self.intercept, self.numbers[rows], self.columns, factors)

    def shifted(self, shift: Vector) -> "DesignMatrix":
        """X less `shift` in every row. Only `columns` can move."""
        return replace(self, numbers=self.numbers - shift[self.columns])

    def transformed(self, mix: Matrix) -> "DesignMatrix":
        """X·mix. Columns that `mix` only picks out keep their compact form."""
        picks = (np.count_nonzero(mix, axis=0) == 1) & (mix.sum(axis=0) == 1)
        target = np.full(self.width, -1)
        target[np.nonzero(mix.T[picks])[1]] = np.flatnonzero(picks)
        intercept = self.intercept and bool(target[0] == 0)
        is_dense = np.arange(mix.shape[1]) >= intercept
        factors = []
        for factor in self.factors:
            kept = target[factor.columns] >= 0
            if kept.all() or (kept.any() and not factor.effect):
                recode = np.where(
                    np.append(kept, False), np.append(kept, 0).cumsum() - 1, kept.sum()
                )
                codes = factor.codes if kept.all() else recode[factor.codes]
                factors.append(replace(factor, codes=codes, columns=target[factor.columns[kept]]))
                is_dense[factors[-1].columns] = False
        used = tuple(f for f in self.factors if mix[f.columns][:, is_dense].any())
        numbers = replace(self, factors=used).matvec(mix[:, is_dense])
        return DesignMatrix(len(is_dense), intercept, numbers, is_dense.nonzero()[0], (*factors,))


@cache
def _triangle(width: int) -> tuple[Integers, Integers, Integers]:
    """The rows and columns of a matrix's upper triangle, and each cell's place among those."""
    rows, columns = np.triu_indices(width)
    places = np.empty((width, width), dtype=np.intp)
    places[rows, columns] = places[columns, rows] = np.arange(len(rows))
    return rows, columns, places


def stack_optional(parts: Sequence[Array | None]) -> Array | None:
    present = [part for part in parts if part is not None]
    return np.concatenate(present) if present else None
