"""The network of all the tables that share a table's margins (after Mehta and Patel 1983).

A table is filled one cell at a time, down each column in turn. A node is what the rows have yet to
place, sorted where their order no longer matters, so that many part-filled tables share a node. An
arc is one value of the next cell, and has a hypergeometric probability. A path is a table, and the
product along it is the table's probability.

An arc is left out if every table through it is less probable than the observed one. Its probability
goes straight into the p-value.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from scipy import special

from logitkit.base.arrays import Array, Integers, Matrix, Vector
from logitkit.tables.hypergeometric import log_steps

# What each step is charged, in proportion to the time that it takes. An arc pays at once for
# its part in the later sum over paths, so that a network too large to sum is given up early.
PER_STAGE, PER_VALUE, PER_ARC, PER_ARC_AND_ROW = 100_000, 4, 40, 4
# Values of a cell are tried in blocks of about this many, and no one cell takes more.
BLOCK, WIDEST = 2**16, 2**22


class OverBudget(Exception):
    """The exact answer needs more work than is allowed."""


@dataclass
class Budget:
    """Work is counted, never timed, so a table gets the same answer on every run and machine."""

    left: float
    advance: Callable[[float], None] = lambda amount: None

    def spend(self, work: float) -> None:
        if work > self.left:
            raise OverBudget
        self.left -= work
        self.advance(work)


@dataclass(frozen=True, eq=False)
class Stage:
    """The arcs of one cell. Nodes are numbered from 0 on each side."""

    source: Integers
    target: Integers
    cost: Vector
    """Minus the log of the arc's probability."""
    n_sources: int
    n_targets: int

    def reversed(self) -> "Stage":
        return Stage(self.target, self.source, self.cost, self.n_targets, self.n_sources)


def build_network(observed: Matrix, budget: Budget) -> tuple[list[Stage], float]:
    """The stages, and the probability of the tables left out. No stages means that all were."""
    observed = observed if len(observed) <= observed.shape[1] else observed.T
    # The last row and the last column follow from the others, so they had best be the largest.
    observed = observed[:, np.argsort(observed.sum(axis=0), kind="stable")]
    totals, (k, c) = observed.sum(axis=0), observed.shape
    budget.spend(PER_STAGE * (k - 1) * (c - 1))
    # Among tables with these margins, a lower sum of `_excess` is a higher probability. The slack
    # covers ties and the rounding of large log factorials.
    ceiling = _excess(observed, totals).sum() + 1e-5 + 1e-13 * observed.sum() * (k + c)
    nodes: Integers = np.sort(observed.sum(axis=1)).astype(np.int64)[None, :]
    # For each node, the least excess of a way there, and the probability of all the ways kept.
    best: Array = np.zeros(1)
    reach: Array = np.ones(1)
    settled, stages = 0.0, []
    for j in range(c - 1):
        now, later = (
            partial(_least_excess, *np.unique(totals[start:], return_counts=True), budget)
            for start in (j, j + 1)
        )
        for i in range(k - 1):
            cell = _Cell(nodes, i, totals[j], int(totals[j + 1 :].sum()), now, later)
            source, x, cost, excess, lost = cell.arcs(ceiling - best, budget)
            settled += float(reach @ lost)
            if not len(source):
                return [], settled
            if (i, j) == (k - 2, c - 2):
                stages.append(Stage(source, np.zeros_like(source), cost, len(nodes), 1))
                break
            target, nodes = _distinct(cell.after(source, x))
            stages.append(Stage(source, target.astype(np.int32), cost, len(best), len(nodes)))
            reach = np.bincount(target, reach[source] * np.exp(-cost))
            so_far, best = best[source] + excess, np.full(len(nodes), np.inf)
            np.minimum.at(best, target, so_far)
    return stages, settled


@dataclass(frozen=True, eq=False)
class _Cell:
    """Row i of one column, from each of the nodes. The last row is filled with the one before."""

    nodes: Integers
    i: int
    total: float
    """Of this column."""
    beyond: int
    """The total of the later columns."""
    least_now: Callable[[Array], Array]
    """A bound on the excess of a row that places so many in this column and the later ones."""
    least_later: Callable[[Array], Array]

    @property
    def ends_column(self) -> bool:
        return self.i == self.nodes.shape[1] - 2

    def arcs(self, room: Vector, budget: Budget) -> tuple[Array, Array, Vector, Vector, Vector]:
        """The source, value, cost and excess of each arc that may keep within its node's `room`.

        Last comes, for each node, the probability of its other arcs.
        """
        done, own, below = np.split(self.nodes, [self.i, self.i + 1], axis=1)
        rest, needed = below.sum(axis=1, keepdims=True), self._needed()[:, None]
        low, high = np.maximum(needed - rest, 0), np.minimum(own, needed)
        room = room - _by_value(self.least_later, done).sum(axis=1)
        if not self.ends_column:
            room -= _by_value(self.least_now, below).sum(axis=1)
        blocks = list(_blocks((high - low + 1).ravel()))
        budget.spend(PER_VALUE * sum(len(rows) * width for rows, width in blocks))
        found, lost = [], np.empty(len(own))
        for rows, width in blocks:
            a, m, mine, others = low[rows], needed[rows], own[rows], rest[rows]
            log_p = _log_probabilities(a, mine - a, m - a, others - m + a, width)
            x = np.minimum(a + np.arange(width), high[rows])
            excess, ahead = self._excess(x), _by_value(self.least_later, mine - x)
            if self.ends_column:
                excess += self._excess(m - x)
                ahead += _by_value(self.least_later, others - m + x)
            is_kept = (excess + ahead < room[rows, None]) & (log_p > -np.inf)
            lost[rows] = np.exp(log_p).sum(axis=1, where=~is_kept)
            kept = is_kept.sum(axis=1)
            budget.spend(int(kept.sum()) * (PER_ARC + PER_ARC_AND_ROW * self.nodes.shape[1]))
            found.append(
                (
                    np.repeat(rows.astype(np.int32), kept),
                    x[is_kept],
                    -log_p[is_kept],
                    excess[is_kept],
                )
            )
        source, x, cost, excess = map(np.concatenate, zip(*found, strict=True))
        return source, x, cost, excess, lost

    def after(self, source: Integers, x: Integers) -> Integers:
        nodes = self.nodes[source]
        nodes[:, self.i] -= x
        if self.ends_column:
            nodes[:, -1] -= self._needed()[source] - x
        nodes[:, : None if self.ends_column else self.i + 1].sort(axis=1)
        return nodes

    def _needed(self) -> Integers:
        """What the column has yet to hold."""
        return self.nodes.sum(axis=1) - self.beyond

    def _excess(self, x: Integers) -> Array:
        return _by_value(lambda values: _excess(values, self.total), x)


def _excess(x: Array, total: Array | float) -> Array:
    return special.gammaln(x + 1) - x * np.log(total)


def _least_excess(totals: Vector, repeats: Integers, budget: Budget, left: Array) -> Array:
    """A lower bound on the excess of a row that places `left` counts in columns of these totals.

    It is Lagrange's: with a price on the row's total, each cell takes the mode of a Poisson.
    """
    budget.spend(PER_VALUE * len(left) * len(totals))
    rate, bound = np.maximum(left, 0.5) / (totals @ repeats), np.empty(len(left))
    for rows in np.array_split(np.arange(len(left)), 1 + len(left) * len(totals) // BLOCK):
        means = rate[rows, None] * totals
        bound[rows] = _excess(np.floor(means), means) @ repeats
    return bound + left * np.log(rate)


def _by_value(function: Callable[[Array], Array], values: Integers) -> Array:
    """A function of whole numbers, worked out once for each."""
    if not values.size:
        return np.zeros(values.shape)
    low, high = values.min(), values.max()
    if high - low < values.size:
        return function(np.arange(low, high + 1))[values - low]
    codes, distinct = pd.factorize(values.ravel())
    return function(distinct)[codes].reshape(values.shape)


def _blocks(widths: Integers) -> Iterator[tuple[Integers, int]]:
    """Groups of nodes with about as many values each, and the most that one has."""
    if widths.max() > WIDEST:
        raise OverBudget
    order, start = np.argsort(-widths, kind="stable"), 0
    while start < len(order):
        width = int(widths[order[start]])
        yield order[start : start + 1 + BLOCK // width], width
        start += 1 + BLOCK // width


def _log_probabilities(a: Array, b: Array, c: Array, d: Array, width: int) -> Matrix:
    """Of a, a + 1, ... in 2x2 tables, one a row, whose first cell a is as small as it can be."""
    steps = log_steps(a, b, c, d, np.arange(width - 1.0))
    # Summing outwards from the mode keeps the rounding small where the probability is.
    log_p = np.zeros((len(a), width))
    np.cumsum(np.minimum(steps, 0), axis=1, out=log_p[:, 1:])
    log_p[:, :-1] -= np.cumsum(np.maximum(steps, 0)[:, ::-1], axis=1)[:, ::-1]
    return log_p - np.log(np.exp(log_p).sum(axis=1, keepdims=True))


def _distinct(nodes: Integers) -> tuple[Integers, Integers]:
    """The number of each row among the distinct ones, and those."""
    key, span = np.zeros(len(nodes), np.int64), 1
    for column in nodes.T:
        low, size = column.min(), int(np.ptp(column)) + 1
        if span * size >= 2**63:
            (key, seen), (column, values) = pd.factorize(key), pd.factorize(column)
            span, low, size = len(seen), 0, len(values)
        key, span = key * size + (column - low), span * size
    number, keys = pd.factorize(key)
    example = np.empty(len(keys), np.intp)
    example[number] = np.arange(len(nodes))
    return number, nodes[example]
