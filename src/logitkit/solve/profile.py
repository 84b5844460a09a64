"""The profile of an objective along one linear function c'theta, and where it has dropped."""

from dataclasses import dataclass, field

import numpy as np

from logitkit.base.arrays import Vector
from logitkit.base.errors import ConvergenceError
from logitkit.solve.maximum import Estimate
from logitkit.solve.restriction import Restriction

MOST_DOUBLINGS = 80


@dataclass(frozen=True, eq=False)
class Profile:
    restriction: Restriction
    _visited: dict[float, Estimate] = field(default_factory=dict)

    @property
    def c(self) -> Vector:
        return self.restriction.constraints[0]

    @property
    def peak(self) -> Estimate:
        return self.restriction.peak

    @property
    def unit(self) -> float:
        """About a standard error."""
        return float(np.sqrt(self.c @ self.restriction.metric @ self.c))

    def drop(self, value: float) -> float:
        """How much lower than the peak the best fit with c'theta = value is."""
        return max(self.peak.loglik - self._visited[self._reach(value)].loglik, 0.0)

    def _reach(self, value: float, depth: float = np.inf, side: int = 0) -> float:
        """Visit the value, or one on the way, on that side, where the drop is past `depth`."""
        if value not in self._visited:
            nearest = min(self._visited, key=lambda seen: abs(seen - value), default=value)
            for stage in self.restriction.stages(value, self._visited.get(nearest)):
                is_on_side = side * self.c @ (stage.theta - self.peak.theta) > 0
                if is_on_side and self.peak.loglik - stage.loglik > depth:
                    value = float(self.c @ stage.theta)
                    break
            self._visited[value] = stage
        return value

    def limit(self, side: int, depth: float) -> float:
        """The value, below or above the estimate, at which the drop is `depth`; or ±inf.

        It is bracketed by doubling steps, and closed in on by refits.
        """
        from scipy.optimize import brentq

        def excess(value: float) -> float:
            return float(np.sqrt(self.drop(value)) - np.sqrt(depth))

        estimate = float(self.peak.values(self.c[None])[0])
        if not np.isfinite(estimate) and not side * estimate < 0:
            return side * np.inf
        unit = self.unit
        near = estimate if np.isfinite(estimate) else float(self.c @ self.restriction.home)
        is_inside = np.isfinite(estimate) or excess(near) < 0
        step = unit * (side if is_inside else -side)
        for _ in range(MOST_DOUBLINGS):
            far = self._reach(near + step, depth, side if np.isfinite(estimate) else 0)
            if (excess(far) < 0) != is_inside:
                return float(brentq(excess, near, far, xtol=1e-15 * unit, rtol=1e-11, maxiter=500))
            near, step = far, 2 * step
        raise ConvergenceError('A profile limit could not be found. Use ci="wald".')
