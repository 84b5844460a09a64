"""A matrix with a copy of the design for each of several equations, never written out whole."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from logitkit.base.arrays import Array, Matrix, Selection, Vector
from logitkit.rows.matrix import DesignMatrix

CELLS_A_TILE = 1_000_000


def tiles(n: int, width: int) -> list[slice]:
    """Cut n rows so that an array of this width stays small."""
    size = max(CELLS_A_TILE // max(width, 1), 1)
    return [slice(start, start + size) for start in range(0, max(n, 1), size)]


@dataclass(frozen=True, eq=False)
class KroneckerMatrix:
    """Row i is `shares[i]` ⊗ `x[i]`. It answers as a `DesignMatrix` does."""

    x: DesignMatrix
    shares: Array

    @property
    def width(self) -> int:
        return int(self.shares.shape[1]) * self.x.width

    def __len__(self) -> int:
        return len(self.shares)

    def matvec(self, beta: Array) -> Array:
        shape = self.shares.shape[1], self.x.width, beta[0].size
        by_equation = beta.reshape(shape).transpose(2, 1, 0)
        total = np.empty((len(by_equation), len(self)))
        for products, coefficients in zip(total, by_equation, strict=True):
            np.einsum("ij,ij->i", self.x.matvec(coefficients), self.shares, out=products)
        return total[0] if beta.ndim == 1 else total.T

    def rmatvec(self, u: Vector) -> Vector:
        return self.x.rmatvec(self.shares * u[:, None]).T.ravel()

    def gram(self, w: Vector) -> Matrix:
        gram = np.zeros((self.width, self.width))
        for rows, tile in self._tiles():
            gram += tile.gram(w[rows])
        return gram

    def quadratic(self, v: Matrix) -> Vector:
        # The search for separation measures every equation alike, which needs no wide rows.
        first = v[: self.x.width, : self.x.width]
        if np.array_equal(v, np.kron(np.eye(self.shares.shape[1]), first)):
            return self.x.quadratic(first) * np.square(self.shares, dtype=float).sum(axis=1)
        return np.concatenate([tile.quadratic(v) for _, tile in self._tiles()])

    def dense(self) -> Matrix:
        return np.einsum("ij,ik->ijk", self.shares, self.x.dense()).reshape(len(self), self.width)

    def take(self, rows: Selection) -> "KroneckerMatrix":
        return KroneckerMatrix(self.x.take(rows), self.shares[rows])

    def transformed(self, mix: Matrix) -> DesignMatrix:
        return DesignMatrix.of(self.matvec(mix))

    def _tiles(self) -> Iterator[tuple[slice, DesignMatrix]]:
        for rows in tiles(len(self), self.width):
            yield rows, DesignMatrix.of(self.take(rows).dense())
