"""The supremum of a likelihood: its maximum where there is one, else that of its limit."""

from dataclasses import dataclass, replace

import numpy as np

from logitkit.base.arrays import Matrix, Vector
from logitkit.base.errors import ConvergenceError
from logitkit.likelihoods.protocol import Likelihood
from logitkit.rows.block import Block
from logitkit.rows.protocol import Rows
from logitkit.solve.linalg import inflation, null_space
from logitkit.solve.newton import FLAT, LogLikelihood, Solution, maximise
from logitkit.solve.separation import Limit, find_limit
from logitkit.solve.warm import Start, warm_start

# A search for separation costs about as much as this many Newton steps.
PATIENCE = 10
# From a warm start, a fit that has a maximum closes in quickly after these.
WARM_PATIENCE = 3
# With more inflation the Newton step is too inexact to prove that a maximum exists.
TRUSTED_INFLATION = 1e9
# With more, standard errors have under four digits, and the search may have missed a row.
MOST_INFLATION = 1e12
# With more parameters, a search of all directions is slow enough to try a hinted one first.
WIDE = 40


@dataclass(frozen=True, eq=False)
class Estimate:
    """In working coordinates. Under separation, all of this is the limiting model's."""

    theta: Vector
    loglik: float
    inverse: Matrix
    """Of the observed information, within the free directions."""
    free: Matrix | None = None
    limit: Limit | None = None
    peak: "Estimate | None" = None
    """The top of a penalised or reweighted objective, where that gave `theta`."""

    def limiting(self, rows: Rows[Block], likelihood: Likelihood) -> Rows[Block]:
        """The rows as the estimate sees them."""
        return rows if self.limit is None else self.limit.rows(rows, likelihood)

    def embedded(self, free: Matrix) -> "Estimate":
        """A finite estimate of a submodel, in the coordinates where its parameters are `free`."""
        return Estimate(free @ self.theta, self.loglik, free @ self.inverse @ free.T, free)

    def values(self, functions: Matrix) -> Vector:
        """Linear functions of theta, one a row; ±inf or nan where separation makes them so."""
        values = functions @ self.theta
        return values if self.limit is None else values + self.limit.verdicts(functions)


def supremum(
    objective: LogLikelihood,
    *,
    start: Vector | None = None,
    constraints: Matrix | None = None,
    sample: Rows[Block] | None = None,
    exists: bool = False,
) -> Estimate:
    """Maximise, keeping constraints·theta as it is at `start`, and decide separation.

    `exists` says that the rows are known to overlap, as in any submodel of one where they do.
    """
    free = None if constraints is None else null_space(constraints)
    first = warm_start(objective, sample, free) if start is None else Start(start)
    if exists:
        return finished(maximise(objective, first.theta, free, tolerance=first.tolerance), free)
    patience = WARM_PATIENCE if first.is_warm else PATIENCE
    tried = maximise(objective, first.theta, free, tolerance=first.tolerance, patience=patience)
    if _proves_overlap(tried, free) or not np.isfinite(tried.totals.loglik):
        return finished(tried, free)

    if len(first.theta) > WIDE:
        limit = find_limit(objective, constraints, hint=tried)
        solution, within = _resume(objective, tried.theta, free, limit, 2 * PATIENCE)
        if _proves_overlap(solution, within):
            return finished(solution, within, limit)
    limit = find_limit(objective, constraints)
    solution, within = _resume(objective, tried.theta, free, limit, PATIENCE if limit else 1000)
    if limit and not solution.converged:
        # A long chase of a separating direction can leave the other rows far out.
        solution, within = _resume(objective, first.theta, free, limit)
    if constraints is not None:
        # Only its height is used, so the top may be too flat to locate.
        is_flat = abs(solution.step @ solution.totals.score) < FLAT and solution.inverse.any()
        solution = replace(solution, converged=solution.converged or bool(is_flat))
    elif inflation(solution.totals.information, within) > MOST_INFLATION:
        solution = replace(solution, converged=False)
    return finished(solution, within, limit)


def _resume(
    objective: LogLikelihood,
    theta: Vector,
    free: Matrix | None,
    limit: Limit | None,
    most_steps: int = 1000,
) -> tuple[Solution, Matrix | None]:
    if limit is not None:
        rows = limit.rows(objective.rows, objective.likelihood)
        objective, free = LogLikelihood(objective.likelihood, rows), limit.free
    return maximise(objective, theta, free, most_steps=most_steps), free


def _proves_overlap(solution: Solution, free: Matrix | None) -> bool:
    information, known = solution.totals.information, solution.inverse if free is None else None
    return solution.converged and inflation(information, free, known) < TRUSTED_INFLATION


def finished(solution: Solution, free: Matrix | None, limit: Limit | None = None) -> Estimate:
    """The estimate after the solution's last step. One that did not converge is refused."""
    if not solution.converged or not np.isfinite(solution.totals.loglik):
        raise ConvergenceError(
            "The fit did not converge. Look for extreme values in the predictors or the offset, "
            "and for near copies among the predictors. If some rows are predicted almost "
            'perfectly, merge rare levels or, for a binary model, use method="firth".'
        )
    loglik = float(solution.totals.loglik + solution.step @ solution.totals.score / 2)
    return Estimate(solution.theta + solution.step, loglik, solution.inverse, free, limit)
