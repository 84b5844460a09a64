"""Baseline-category logits: ln(P(level) / P(base)) = x'b, with a b for each other level.

`theta` holds those b one after another. Inside a kernel, arrays are levels by rows, so that sums
over the few levels run along memory. An offset is rows by levels; it only ever drops a rival.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from typing import cast

import numpy as np

from logitkit.base.arrays import Array, Integers, Mask, Matrix, Vector
from logitkit.likelihoods.levels import level_codes, level_masses, level_table, starting_masses
from logitkit.likelihoods.protocol import CERTAIN, SignedRows, Totals
from logitkit.rows.block import Block
from logitkit.rows.kronecker import KroneckerMatrix
from logitkit.rows.matrix import CELLS_A_TILE, DesignMatrix
from logitkit.rows.protocol import Rows

# With up to this many columns an equation, one wide product is quicker than one a pair of levels.
NARROW = 8
FEWEST_ROWS_A_TILE = 256


@dataclass(frozen=True)
class Nominal:
    n_levels: int
    base: int = 0

    @property
    def is_canonical(self) -> bool:
        return True

    @cached_property
    def others(self) -> Integers:
        """The levels that have an equation."""
        return np.delete(np.arange(self.n_levels), self.base)

    def expand(self, by_column: Matrix) -> Matrix:
        return cast(Matrix, np.kron(np.eye(self.n_levels - 1), by_column))

    def start(self, rows: Rows[Block]) -> Vector:
        masses, is_intercept = rows.sum(_margins, self.n_levels)
        logs = np.log(starting_masses(masses))
        return np.outer(logs[self.others] - logs[self.base], is_intercept > 0).ravel()

    def eta(self, block: Block, theta: Vector) -> Vector:
        """x'b of the first equation."""
        return block.x.matvec(theta[: block.x.width])

    def logits(self, x: DesignMatrix, theta: Vector) -> Matrix:
        """Levels by rows, with 0 for the base."""
        beta = np.zeros((self.n_levels, x.width))
        beta[self.others] = theta.reshape(self.n_levels - 1, x.width)
        eta = np.dot(beta[:, x.columns], x.numbers.T)
        if x.intercept:
            eta += beta[:, :1]
        for factor in x.factors:
            by_code = factor.spread(beta.T[factor.columns])
            eta += factor.scaled(by_code.take(factor.codes, axis=0)).T
        return cast(Matrix, eta)

    def score(self, block: Block, theta: Vector) -> Vector:
        p = _normalised(self._below_top(block, theta))[0]
        return self._by_parameter(block.x, _residuals(block, p))

    def totals(self, block: Block, theta: Vector) -> Totals:
        eta = self._below_top(block, theta)
        own = eta[level_codes(block), np.arange(len(block))]
        p, total = _normalised(eta)
        loglik = block.weighted(own - np.log(total)).sum()
        weighted = p if block.weight is None else p * block.weight
        # A leverage is at most 1, so a rival's step ratio squared is at most decrement / (w p).
        with np.errstate(over="ignore"):
            extremity = 1 / weighted.min(where=weighted > 0, initial=np.inf)
        information = self._information(block, p)
        score = self._by_parameter(block.x, _residuals(block, p))
        return Totals(loglik, score, information, extremity)

    def expected_information(self, block: Block, theta: Vector) -> Matrix:
        return self.totals(block, theta).information

    def row_scores(self, block: Block, theta: Vector) -> SignedRows:
        residuals = _residuals(block, self.probabilities(block, theta).T)
        return _signed(block.x, residuals[self.others].T)

    def probabilities(self, block: Block, theta: Vector) -> Matrix:
        return _normalised(self._below_top(block, theta))[0].T

    def probability_gradient(self, block: Block, theta: Vector, w: Vector) -> Matrix:
        p = self.probabilities(block, theta).T
        rows = []
        for level in range(self.n_levels):
            slopes = p * (p[level] * -w)
            slopes[level] = 0
            slopes[level] = -slopes.sum(axis=0)
            rows.append(self._by_parameter(block.x, slopes))
        return np.array(rows)

    def outcomes(self, block: Block) -> Matrix:
        return level_table(block, self.n_levels, block.size())

    def signed_rows(self, block: Block) -> SignedRows:
        rows, rivals = np.nonzero(self._is_rival(block))
        unit = np.eye(self.n_levels, dtype=np.int8)[:, self.others]
        return _signed(block.x.take(rows), unit[level_codes(block)[rows]] - unit[rivals])

    def step_ratios(self, block: Block, theta: Vector, step: Vector) -> Vector:
        p, moves = self.probabilities(block, theta).T, self.logits(block.x, step)
        ratios = np.where(p > 0, (p * moves).sum(axis=0) - moves, np.nan)
        return ratios.T[self._is_rival(block)]

    def limiting(self, block: Block, moved: Mask) -> Block:
        offset = np.zeros((len(block), self.n_levels))
        offset[self._is_rival(block)] = np.where(moved, -CERTAIN, 0)
        return replace(block, offset=offset)

    def certain(self, block: Block) -> Mask:
        if block.offset is None:
            return np.zeros(len(block), dtype=bool)
        return cast(Mask, np.count_nonzero(block.offset, axis=1) == self.n_levels - 1)

    def _is_rival(self, block: Block) -> Mask:
        return np.not_equal(level_codes(block)[:, None], np.arange(self.n_levels))

    def _below_top(self, block: Block, theta: Vector) -> Matrix:
        eta = self.logits(block.x, theta)
        if block.offset is not None:
            eta += block.offset.T
        eta -= eta.max(axis=0)
        return eta

    def _by_parameter(self, x: DesignMatrix, by_level: Matrix) -> Vector:
        return x.rmatvec(by_level.T).T[self.others].ravel()

    def _information(self, block: Block, p: Matrix) -> Matrix:
        """Summed over pairs of levels, so that no p - p² loses digits."""
        x, levels = block.x, np.arange(self.n_levels)
        is_narrow = not x.factors and 0 < x.width <= NARROW * (self.n_levels - 1)
        roots = p if block.weight is None else p * np.sqrt(block.weight)
        blocks = -(_all_pairs if is_narrow else _each_pair)(x, roots)
        blocks[levels, levels] = 0
        blocks[levels, levels] = -blocks.sum(axis=1)
        k = (self.n_levels - 1) * x.width
        return blocks[self.others[:, None], self.others].transpose(0, 2, 1, 3).reshape(k, k)


def _each_pair(x: DesignMatrix, roots: Matrix) -> Array:
    """Levels by levels by columns by columns: X' diag(roots[a] roots[b]) X, where a is not b."""
    grams = np.zeros((len(roots), len(roots), x.width, x.width))
    for a, b in combinations(range(len(roots)), 2):
        grams[a, b] = grams[b, a] = x.gram(roots[a] * roots[b])
    return grams


def _all_pairs(x: DesignMatrix, roots: Matrix) -> Array:
    """The same, from the copies of X that each level scales, side by side."""
    columns = np.ones((x.width, len(x)))
    columns[x.columns] = x.numbers.T
    k = len(roots) * x.width
    grams, size = np.zeros((k, k)), max(CELLS_A_TILE // k, FEWEST_ROWS_A_TILE)
    for rows in (slice(start, start + size) for start in range(0, len(x), size)):
        z = (roots[:, None, rows] * columns[:, rows]).reshape(k, -1)
        grams += np.dot(z, z.T)
    return grams.reshape(len(roots), x.width, len(roots), x.width).transpose(0, 2, 1, 3)


def _normalised(eta: Matrix) -> tuple[Matrix, Vector]:
    """The probabilities, in place of `eta`, and what they were divided by."""
    p = np.exp(eta, out=eta)
    total = p.sum(axis=0)
    p /= total
    return p, total


def _residuals(block: Block, p: Matrix) -> Matrix:
    """Weighted y - p, in place of `p`. A row's own 1 - p is the sum over its rivals."""
    own = level_codes(block), np.arange(len(block))
    p *= -1 if block.weight is None else -block.weight
    p[own] = 0
    p[own] = -p.sum(axis=0)
    return p


def _signed(x: DesignMatrix, shares: Array) -> SignedRows:
    return SignedRows(KroneckerMatrix(x, shares), np.ones(len(shares)))


def _margins(block: Block, n_levels: int) -> tuple[Vector, Vector]:
    is_intercept = np.zeros(block.x.width)
    is_intercept[: block.x.intercept] = 1
    return level_masses(block, n_levels), is_intercept
