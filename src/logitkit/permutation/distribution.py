"""The distribution of some sufficient statistics given all the others, when their slopes are 0."""

from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy import special

from logitkit.base.arrays import Integers, Matrix, Vector
from logitkit.permutation.budget import Budget, TooLargeError
from logitkit.permutation.lattice import Lattice, ragged, sort_equal
from logitkit.permutation.network import Patterns, Step, network

MOST_TRIALS = 2**31 - 2
ENTRIES_A_BATCH = 30_000
# Entries pile up along a path, so later edges seldom carry less than this share of the present.
LATER_EDGES = 0.6


class Grouped(NamedTuple):
    """Rows of events out of trials. The number of events in each stratum is conditioned on."""

    x: Matrix
    events: Integers
    trials: Integers
    stratum: Integers


@dataclass(frozen=True, eq=False)
class Distribution:
    gaps: Matrix
    """Outcomes by statistics: each possible value less the observed one."""
    log_p: Vector

    @property
    def observed(self) -> int:
        return int(np.flatnonzero(~self.gaps.any(axis=1))[0])

    def given_the_rest(self, j: int) -> "Distribution":
        """That of statistic j where the others are as observed."""
        kept = ~np.delete(self.gaps, j, axis=1).any(axis=1)
        log_p = self.log_p[kept]
        return Distribution(self.gaps[kept, j, None], log_p - special.logsumexp(log_p))


def null_distribution(rows: Grouped, tested: Integers) -> Distribution:
    """For T = X'y in the `tested` columns. It raises `TooLargeError` past the budget.

    The numbers of ways to reach each value are held as logarithms, so none can overflow.
    """
    n, budget = int(rows.trials.sum()), Budget()
    certain = Distribution(np.zeros((1, len(tested))), np.zeros(1))
    if not len(tested):
        return certain
    if n > MOST_TRIALS:
        raise TooLargeError
    budget.spend(len(rows.x), np.zeros(rows.x.shape[1], dtype=int))
    values, unit, slack = Lattice.of(rows.x, n)
    # Statistics with few values go first: each is settled once its patterns have passed.
    others = sorted(
        np.setdiff1d(np.arange(len(unit)), tested), key=lambda j: len(np.unique(values[:, j]))
    )
    first, events, trials = _patterns(rows, values[:, [*others, *tested]])
    if not len(first):
        return certain
    t, z = values[first][:, tested], values[first][:, others]
    patterns = Patterns(np.insert(z, 0, 1, axis=1), trials, events, rows.stratum[first])
    steps = network(patterns, np.append(0, slack[others]), budget)
    sums, log_ways = _count(steps, t, trials, slack[tested], budget)
    gaps = sums.T - events @ t
    gaps -= gaps[np.abs(gaps).max(axis=1).argmin()]  # not 0 already only where sums are rounded
    gaps[np.abs(gaps) <= slack[tested]] = 0
    return Distribution(gaps * unit[tested], log_ways - special.logsumexp(log_ways))


def _patterns(rows: Grouped, values: Integers) -> tuple[Integers, Integers, Integers]:
    """A row of each pattern with its events and trials, from strata that leave some choice."""
    keys = np.vstack([rows.stratum, -values.T])
    order, starts = sort_equal(keys, np.zeros(len(keys), dtype=int))
    first = order[starts]
    events, trials = (np.add.reduceat(v[order], starts) for v in (rows.events, rows.trials))
    stratum = rows.stratum[first]
    has_choice = np.bincount(stratum) > 1
    has_choice &= (np.bincount(stratum, events) > 0) & (np.bincount(stratum, trials - events) > 0)
    kept = has_choice[stratum]
    return first[kept], events[kept], trials[kept]


class _Entries(NamedTuple):
    """Partial sums of the tested statistics, sorted by the node that they are at."""

    at_node: Integers
    """How many there are at each node."""
    sums: Integers
    """Statistics by entries."""
    log_ways: Vector


def _count(
    steps: list[Step], t: Integers, trials: Integers, slack: Integers, budget: Budget
) -> tuple[Integers, Vector]:
    """Carry along the network the partial sums of t at each node, and the ways to reach them."""
    here = _Entries(np.ones(1, dtype=np.intp), np.zeros((t.shape[1], 1), np.int64), np.zeros(1))
    edges_to_go = sum(len(step.source) for step in steps)
    for step, row, m in zip(steps, t, trials, strict=True):
        at_node = here.at_node
        step = step.take(np.argsort(step.target, kind="stable"))
        counts, starts = at_node[step.source], (np.cumsum(at_node) - at_node)[step.source]
        log_choose = _log_choose(m, step.events)
        budget.expect(LATER_EDGES * float(counts.mean()) * edges_to_go, slack)
        budget.spend(float(counts.sum()), slack)
        edges_to_go -= len(counts)
        parts, held = [], len(here.log_ways)
        for edges in _batches(step.target, counts):
            budget.hold(float(counts[edges].sum()), slack, beside=held)
            edge, entry = ragged(starts[edges], counts[edges])
            sums = here.sums.take(entry, axis=1)
            for j in np.flatnonzero(row):
                sums[j] += (row[j] * step.events[edges].astype(np.int64))[edge]
            log_ways = here.log_ways[entry] + log_choose[edges][edge]
            parts.append(_merged(step.target[edges][edge], sums, log_ways, slack))
            held += len(parts[-1][0])
        nodes, sums, log_ways = (np.concatenate(same, axis=-1) for same in zip(*parts, strict=True))
        here = _Entries(np.bincount(nodes), sums, log_ways)
    return here.sums, here.log_ways


def _log_choose(m: int, events: Integers) -> Vector:
    """Up to a constant. Ratios keep the digits that log-gamma loses when m is large."""
    k = np.arange(events.min(), events.max(), dtype=float)
    logs = np.append(0, np.cumsum(np.log((m - k) / (k + 1))))
    return logs[events - events.min()] - logs.max()


def _batches(targets: Integers, counts: Integers) -> list[slice]:
    """Runs of edges that are small enough to stay in cache, and that share no target."""
    firsts = np.flatnonzero(np.diff(targets, prepend=-1))
    batch = (np.cumsum(counts) - counts)[firsts] // ENTRIES_A_BATCH
    cuts = firsts[np.flatnonzero(np.diff(batch, prepend=-1))]
    return [slice(a, b) for a, b in pairwise([*cuts, len(targets)])]


def _merged(
    nodes: Integers, sums: Integers, log_ways: Vector, slack: Integers
) -> tuple[Integers, Integers, Vector]:
    order, starts = sort_equal([nodes, *sums], np.append(0, slack))
    first, log_ways = order[starts], log_ways[order]
    if len(starts) < len(order):
        largest = np.maximum.reduceat(log_ways, starts)
        log_ways -= np.repeat(largest, np.diff(starts, append=len(order)))
        log_ways = largest + np.log(np.add.reduceat(np.exp(log_ways), starts))
    return nodes[first], sums.take(first, axis=1), log_ways
