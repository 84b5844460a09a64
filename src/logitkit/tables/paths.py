"""The total probability of a network's paths that are no more probable than a given one.

Part-paths grow from both ends, whichever is cheaper, until they meet: each end then holds about the
square root of the number of whole paths. Those of equal cost at a node are merged. One that is too
cheap however it goes on is dropped, and those dear enough however they go on become one.

Costs are whole numbers of a small unit, so that a node and a cost make one sortable key.
"""

from itertools import chain, pairwise
from typing import NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from logitkit.base.arrays import Integers, Vector
from logitkit.tables.hypergeometric import TIE
from logitkit.tables.network import Budget, OverBudget, Stage

# What each step is charged, on the scale of the network's own steps.
PER_MERGE, PER_MEETING = 8, 3
# Memory holds this many part-paths, of 24 bytes each. They are made a block at a time.
MOST_PATHS, BLOCK = 24_000_000, 2**16
# Costs this close are one cost, rounded in two ways.
SAME = 1e-10


Paths: TypeAlias = tuple[Integers, Integers, Vector]
"""The node that each part-path has reached, its cost, and its probability."""


class _Scale(NamedTuple):
    unit: float
    goal: int
    """The least cost of a path that counts. No arc or part-path is said to cost more."""
    gap: int
    """Costs no further apart than this are merged."""

    def whole(self, cost: Vector) -> Integers:
        return np.rint(np.minimum(cost / self.unit, self.goal)).astype(np.int64)

    def key(self, node: Integers, cost: Integers) -> Integers:
        return node * np.int64(self.goal + 1) + cost


class _Step(NamedTuple):
    """A stage as one end meets it, with the least and the most that may follow each target."""

    stage: Stage
    least: Integers
    most: Integers
    """Negative where the target leads nowhere."""


class _Front(NamedTuple):
    """Part-paths from one end, sorted by node and cost. One that is sure to count costs `goal`."""

    keys: Integers
    probability: Vector
    tails: Vector
    """The probability of each part-path and the dearer ones at its node."""

    def tail(self, node: Integers, position: Integers, scale: _Scale) -> Vector:
        """The probability of each node's part-paths from this position on."""
        return np.where(self.keys[position] // (scale.goal + 1) == node, self.tails[position], 0)


# It closes every front, so that a search always ends on an entry.
_END = _Front(np.array([2**63 - 1]), np.zeros(1), np.zeros(1))


class _Extension:
    """A front taken one step further. Its size is known before it is made."""

    def __init__(self, front: _Front, step: _Step, scale: _Scale) -> None:
        stage = step.stage
        self.front, self.stage, self.scale = front, stage, scale
        self._sure, parts = np.zeros(stage.n_targets), []
        for begin in range(0, len(stage.source), BLOCK):
            arcs = begin + np.flatnonzero(step.most[stage.target[begin : begin + BLOCK]] >= 0)
            source, target, cost = stage.source[arcs], stage.target[arcs], stage.cost[arcs]
            short = scale.goal - scale.whole(cost)
            start, stop = (
                np.searchsorted(front.keys, scale.key(source, np.maximum(short - rest[target], 0)))
                for rest in (step.most, step.least)
            )
            np.add.at(self._sure, target, np.exp(-cost) * front.tail(source, stop, scale))
            parts.append(np.array([arcs, start, stop - start], np.int32)[:, stop > start])
        # The arcs that leave some part-paths in doubt: the first of those, and how many.
        self._arcs, self._first, self._sizes = np.hstack(parts)
        self.size = int(self._sizes.sum())

    def merged(self, budget: Budget) -> _Front:
        """The new front, made a few nodes at a time so that each sort stays in cache."""
        budget.spend(PER_MERGE * self.size)
        order, targets, cuts = self._by_target()
        parts = []
        for low, high in pairwise(np.unique([0, *targets[cuts], self.stage.n_targets])):
            node, cost, p = self._paths(order[slice(*np.searchsorted(targets, [low, high]))])
            sure = low + np.flatnonzero(self._sure[low:high])
            cost = np.pad(cost, (0, len(sure)), constant_values=self.scale.goal)
            keys = self.scale.key(np.append(node, sure), cost)
            parts.append(_merge(keys, np.append(p, self._sure[sure]), self.scale))
        return _Front(*map(np.concatenate, zip(*parts, _END, strict=True)))

    def meet(self, other: _Front, budget: Budget) -> float:
        """The probability of the whole paths that reach the goal."""
        budget.spend(PER_MEETING * self.size)
        scale, (order, _, cuts) = self.scale, self._by_target()
        sure = np.flatnonzero(self._sure)
        settled: Paths = sure, np.full(len(sure), scale.goal), self._sure[sure]
        total = 0.0
        for node, cost, p in chain([settled], map(self._paths, np.split(order, cuts))):
            first = np.searchsorted(other.keys, scale.key(node, scale.goal - cost))
            total += float((p * other.tail(node, first, scale)).sum())
        return total

    def _by_target(self) -> tuple[Integers, Integers, Integers]:
        """The order of the arcs in doubt, their targets, and where to cut them into blocks."""
        targets = self.stage.target[self._arcs]
        order = np.argsort(targets)
        cuts = np.searchsorted(self._sizes[order].cumsum(), np.arange(BLOCK, self.size, BLOCK))
        return order, targets[order], np.unique(cuts)

    def _paths(self, chosen: Integers) -> Paths:
        arcs, sizes = self._arcs[chosen], self._sizes[chosen]
        path = np.arange(sizes.sum()) + np.repeat(
            self._first[chosen] + sizes - sizes.cumsum(), sizes
        )
        cost = self.stage.cost[arcs]
        # A key is its node's own key and then the cost.
        shift = self.scale.key(-self.stage.source[arcs], self.scale.whole(cost))
        return (
            np.repeat(self.stage.target[arcs], sizes),
            self.front.keys[path] + np.repeat(shift, sizes),
            self.front.probability[path] * np.repeat(np.exp(-cost), sizes),
        )


def tail_probability(stages: list[Stage], cost: float, budget: Budget) -> float:
    """Of the paths whose cost, minus their log probability, is at least `cost` or tied with it."""
    unit = max((cost + 1) * max(stage.n_targets for stage in stages) / 2**61, SAME / 64)
    scale = _Scale(unit, max(int((cost - TIE) / unit) - len(stages), 0), int(SAME / unit) + 4)
    routes = _steps(stages, scale), _steps([stage.reversed() for stage in stages[::-1]], scale)
    start = _Front(*map(np.append, (0, 1.0, 1.0), _END))
    ends = [_Extension(start, route.pop(), scale) for route in routes]
    for _ in stages[1:]:
        side = int(ends[1].size < ends[0].size)
        # A new front is held twice while its blocks are joined.
        if 2 * ends[side].size + sum(len(end.front.keys) for end in ends) > MOST_PATHS:
            raise OverBudget
        # Popping frees the old front before the next extension is planned.
        front = ends.pop(side).merged(budget)
        ends.insert(side, _Extension(front, routes[side].pop(), scale))
    side = int(ends[1].size < ends[0].size)
    return ends[side].meet(ends[1 - side].front, budget)


def _merge(keys: Integers, probability: Vector, scale: _Scale) -> _Front:
    order = np.argsort(keys)
    keys = keys[order]
    node = keys // (scale.goal + 1)
    firsts = np.flatnonzero(
        (np.diff(keys, prepend=0) > scale.gap) | (np.diff(node, prepend=-1) > 0)
    )
    probability = np.add.reduceat(probability[order], firsts)
    # One running sum over all the nodes would drown the small tails.
    tails = pd.Series(probability[::-1]).groupby(node[firsts[::-1]], sort=False).cumsum()
    return _Front(keys[firsts], probability, tails.to_numpy()[::-1])


def _steps(stages: list[Stage], scale: _Scale) -> list[_Step]:
    """The stages with their bounds, from the last to the first."""
    steps, least, most = [], np.zeros(1, np.int64), np.zeros(1, np.int64)
    for stage in stages[::-1]:
        steps.append(_Step(stage, least, most))
        is_open = most[stage.target] >= 0
        source, target = stage.source[is_open], stage.target[is_open]
        cost = scale.whole(stage.cost[is_open])
        cheapest, dearest = cost + least[target], np.minimum(cost + most[target], scale.goal)
        least, most = np.full(stage.n_sources, scale.goal), np.full(stage.n_sources, -1)
        np.minimum.at(least, source, cheapest)
        np.maximum.at(most, source, dearest)
    return steps
