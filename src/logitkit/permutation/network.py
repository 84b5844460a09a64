"""Every way to deal out the events that keeps the conditioning statistics as observed.

A step gives one covariate pattern its number of events. A node is a vector of partial sums, so
that ways which agree so far are one node (Mehta, Patel and Senchaudhuri 2000). The network grows
from both ends, and only paths that meet in the middle are kept.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from logitkit.base.arrays import Integers, Mask
from logitkit.permutation.budget import Budget
from logitkit.permutation.lattice import labels, ragged, sort_equal

# A node is bounded as well as formed, and is far from its parent in memory.
COST_OF_BOUNDS = 3


class Step(NamedTuple):
    """Edges between the nodes before and after a pattern, each with its number of events."""

    source: Integers
    events: Integers
    target: Integers

    def take(self, edges: Integers) -> "Step":
        return Step(self.source[edges], self.events[edges], self.target[edges])


class Patterns(NamedTuple):
    """In the order of the steps. Those of a stratum are adjacent."""

    z: Integers
    """Patterns by conditioning statistics, none negative. The first is all ones."""
    trials: Integers
    events: Integers
    stratum: Integers

    def reversed(self) -> "Patterns":
        return Patterns(*(values[::-1] for values in self))


def network(patterns: Patterns, slack: Integers, budget: Budget) -> list[Step]:
    """One step a pattern, from node 0 to node 0. Every path from the start reaches the end."""
    left, right = _Side(patterns, slack, budget), _Side(patterns.reversed(), slack, budget)
    last_size = 0
    for to_go in range(len(patterns.trials), 0, -1):
        side = min(left, right, key=lambda side: side.next_size)
        # Both sides widen towards the middle, so the steps to come are seldom smaller.
        budget.expect(COST_OF_BOUNDS * to_go * min(last_size, side.next_size), slack, to_go)
        last_size = side.next_size
        side.advance()
    both = np.hstack([left.nodes, left.observed[:, None] - right.nodes])
    budget.spend(both.shape[1], slack)
    on_left, on_right = np.split(labels(*sort_equal(both, slack)), [left.nodes.shape[1]])
    partner = np.full(both.shape[1], -1, dtype=np.int32)
    partner[on_right] = np.arange(len(on_right))
    renamed = partner[on_left]
    steps, reached = [], renamed[renamed >= 0]
    for step, count in zip(left.steps[::-1], left.counts[::-1], strict=True):
        step = step._replace(target=renamed[step.target])
        steps.append(step.take(np.flatnonzero(step.target >= 0)))
        renamed = np.full(count, -1, dtype=np.int32)
        renamed[steps[-1].source] = steps[-1].source
    return steps[::-1] + list(_onward(right, reached))


def _onward(right: "_Side", reached: Integers) -> Iterator[Step]:
    """The right side's steps from the middle on, less the edges that no path comes to."""
    for target, events, source in reversed(right.steps):
        step = Step(source, events, target)
        step = step.take(np.flatnonzero(np.isin(source, reached, kind="table")))
        reached = step.target
        yield step


class _Side:
    """The nodes that can be reached from one end, less those that bounds show to lead nowhere."""

    def __init__(self, patterns: Patterns, slack: Integers, budget: Budget) -> None:
        self.patterns, self.slack, self.budget = patterns, slack, budget
        z, trials, events, stratum = patterns
        self.observed = events @ z
        self.nodes = np.zeros((z.shape[1], 1), dtype=np.int64)
        self._observed_node = 0
        self.steps: list[Step] = []
        self.counts: list[int] = []
        """Of the nodes before each step."""
        starts = np.flatnonzero(np.append(True, stratum[1:] != stratum[:-1]))
        stops = np.append(starts[1:], len(stratum))
        self._stratum = np.repeat(np.arange(len(starts)), stops - starts)
        self._stops = stops
        self._quotas = np.cumsum(events)[stops - 1]
        self._filled = np.cumsum(z * trials[:, None], axis=0)
        cases = np.diff(self._quotas, prepend=0)
        spans = np.array(
            [self._span(slice(a, b), m[None]) for a, b, m in zip(starts, stops, cases, strict=True)]
        )
        # The least and the most that the strata after each one can add.
        self._later = (spans.sum(axis=0) - np.cumsum(spans, axis=0))[..., 0]
        self._plan()

    def advance(self) -> None:
        i = len(self.steps)
        self.budget.spend(COST_OF_BOUNDS * self.next_size, self.slack)
        self.budget.hold(self.next_size, self.slack)
        source, events = ragged(self._fewest, self._choices)
        nodes = self.nodes.take(source, axis=1)
        for j in np.flatnonzero(self.patterns.z[i]):
            nodes[j] += self.patterns.z[i, j] * events
        viable = np.flatnonzero(self._is_viable(nodes, i))
        nodes = nodes.take(viable, axis=1)
        order, starts = sort_equal(nodes, self.slack)
        self.counts.append(self.nodes.shape[1])
        self.nodes = nodes.take(order[starts], axis=1)
        source, events = source[viable].astype(np.int32), events[viable].astype(np.int32)
        self.steps.append(Step(source, events, labels(order, starts)))
        self.budget.keep(len(viable))
        # Rounded sums that merge take the value of one of them. The observed must not drift.
        is_observed = (source == self._observed_node) & (events == self.patterns.events[i])
        edge = int(is_observed.argmax())
        self._observed_node = int(self.steps[-1].target[edge])
        self.nodes[:, self._observed_node] = nodes[:, edge]
        if i + 1 < len(self.patterns.trials):
            self._plan()

    def _plan(self) -> None:
        """The numbers of events that each node can give the next pattern."""
        i = len(self.steps)
        z, stratum = self.patterns.z[i], self._stratum[i]
        rest = self._filled[self._stops[stratum] - 1] - self._filled[i]
        least, most = self.observed - self._later[stratum, ::-1]
        fewest = np.zeros(self.nodes.shape[1], dtype=np.int64)
        limit = fewest + self.patterns.trials[i]
        for j in np.flatnonzero(z):
            short = least[j] - rest[j] - self.slack[j] - self.nodes[j]
            np.maximum(fewest, -(-short // z[j]), out=fewest)
            np.minimum(limit, (most[j] + self.slack[j] - self.nodes[j]) // z[j], out=limit)
        self._fewest, self._choices = fewest, np.maximum(limit - fewest + 1, 0)
        self.next_size = int(self._choices.sum())

    def _is_viable(self, nodes: Integers, i: int) -> Mask:
        """Whether the events still to come could bring each statistic to its observed value."""
        stratum = self._stratum[i]
        due = self._quotas[stratum] - nodes[0]
        first = int(due.min())
        rest = slice(i + 1, self._stops[stratum])
        span = self._span(rest, np.arange(first, due.max() + 1)) + self._later[stratum][..., None]
        due -= first
        viable = np.ones(len(due), dtype=bool)
        for j in range(1, len(nodes)):
            viable &= nodes[j] <= (self.observed[j] + self.slack[j] - span[0, j])[due]
            viable &= nodes[j] >= (self.observed[j] - self.slack[j] - span[1, j])[due]
        return viable

    def _span(self, rest: slice, events: Integers) -> Integers:
        """The least and the most that so many events among these patterns add to each statistic."""
        z, trials = self.patterns.z[rest], self.patterns.trials[rest]
        self.budget.spend(len(z) + len(events), self.slack)
        span = np.zeros((2, z.shape[1], len(events)), dtype=np.int64)
        span[:, 0] = events
        for j in range(1, z.shape[1] if len(z) else 0):
            order = np.argsort(z[:, j], kind="stable")
            values, counts = z[order, j], np.cumsum(trials[order])
            sums = np.cumsum(values * trials[order])
            lowest = np.array([events, counts[-1] - events])
            last = np.searchsorted(counts, lowest)
            low, complement = sums[last] - (counts[last] - lowest) * values[last]
            span[:, j] = low, sums[-1] - complement
        return span
