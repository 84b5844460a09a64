"""Maximising an objective while some linear functions of theta are held at chosen values."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from logitkit.base.arrays import Matrix, Vector
from logitkit.base.errors import ConvergenceError
from logitkit.solve.linalg import null_space
from logitkit.solve.maximum import Estimate, finished, supremum
from logitkit.solve.newton import LogLikelihood, maximise
from logitkit.solve.separation import Limit

MOST_STAGES, MOST_FAILURES = 200, 40
# Down an exponential wall, as cloglog has, each step divides the loss by only e. A start whose loss
# is so many times that of the last stage is too far up.
HOPELESS = 1e20
# No information is wanted of these fits, and the last step mends their height to far less.
TOLERANCE = 1e-10


class Setting(NamedTuple):
    """What separates under a restriction does not depend on its values, so it is found once."""

    objective: LogLikelihood
    """On the limiting rows, where it has a maximum."""
    free: Matrix
    limit: Limit | None
    theta: Vector
    metric: Matrix
    """An inverse information. Under it, each first move is the cheapest that meets the values."""


@dataclass(frozen=True, eq=False)
class Restriction:
    objective: LogLikelihood
    peak: Estimate
    constraints: Matrix
    home: Vector
    """A point where every row has some information."""
    metric: Matrix
    """The inverse information there."""

    @cached_property
    def is_finite(self) -> bool:
        """Whether the functions have finite values at the peak."""
        return bool(np.isfinite(self.peak.values(self.constraints)).all())

    @cached_property
    def setting(self) -> Setting:
        if self.is_finite:
            known, metric, span = self.peak, self.peak.inverse, self.peak.free
            free = (
                null_space(self.constraints)
                if span is None
                else span @ null_space(self.constraints @ span)
            )
        else:
            # A parameter that enters no row, and no constraint, stays where it is.
            is_idle = self.objective.totals(self.home).information.diagonal() == 0
            idle = np.eye(len(self.home))[is_idle & ~self.constraints.any(axis=0)]
            held = np.vstack([self.constraints, idle])
            known = supremum(self.objective, start=self.home, constraints=held)
            metric, free = self.metric, np.asarray(known.free)
        rows = known.limiting(self.objective.rows, self.objective.likelihood)
        return Setting(replace(self.objective, rows=rows), free, known.limit, known.theta, metric)

    def at(self, values: Vector | float, near: Estimate | None = None) -> Estimate:
        """The supremum where constraints·theta = values, setting out from an earlier one."""
        return [*self.stages(values, near)][-1]

    def stages(self, values: Vector | float, near: Estimate | None) -> Iterator[Estimate]:
        """The suprema on the way there, and last that one."""
        objective, free, limit, theta, metric = self.setting
        theta, loss = (theta, -self.peak.loglik) if near is None else (near.theta, -near.loglik)
        pull = metric @ self.constraints.T
        scale = np.sqrt(np.einsum("ij,ji->i", self.constraints, pull))
        closeness = self.constraints @ pull / np.outer(scale, scale)

        def move(start: Vector) -> Vector:
            gap = (values - self.constraints @ start) / scale
            return pull / scale @ np.linalg.lstsq(closeness, gap)[0]

        # A long move can leave the likelihood's domain, as when thresholds cross: go by stages.
        share, failures = 1.0, 0
        for _ in range(MOST_STAGES):
            start = theta + share * move(theta)
            if share == 1:
                start = start + move(start)  # mends the rounding of the first move
            lowest = -HOPELESS * (1 + abs(loss))
            reached = maximise(
                objective, start, free, tolerance=TOLERANCE, height_only=True, lowest=lowest
            )
            if reached.converged:
                yield finished(reached, free, limit)
                if share == 1:
                    return
                theta, loss, share = reached.theta, -reached.totals.loglik, min(2 * share, 1)
            elif (failures := failures + (reached.totals.loglik > lowest)) < MOST_FAILURES:
                share /= 2
            else:
                break
        raise ConvergenceError("A constrained refit did not converge. Use Wald tests and limits.")
