"""Profile-likelihood limits, and the likelihood-ratio tests that agree with them."""

import warnings
from collections.abc import Iterator
from contextlib import nullcontext, suppress
from dataclasses import replace
from hashlib import sha256
from itertools import chain

import numpy as np
import pandas as pd

from logitkit.base.arrays import Matrix, Vector
from logitkit.base.distributions import critical_z
from logitkit.base.errors import ConvergenceError, LogitkitError, SeparationWarning
from logitkit.base.progress import tracked
from logitkit.base.words import quote, suggestion
from logitkit.estimate.model import Model
from logitkit.rows.threads import in_threads
from logitkit.solve.profile import Profile
from logitkit.solve.ridges import on_ridges

# Between these sizes one core does a pass, and a pass is long enough to release the other.
THREADED_CELLS = 100_000, 1_000_000
# Functions are solved for in groups, of up to so many and so many cells of information.
MOST_A_GROUP, MOST_GROUP_CELLS = 24, 100_000


def profile_table(fit: Model, working: Matrix, level: float) -> Matrix:
    """For each function of the working parameters: lower, upper, and the chi-square for 0."""
    fit.require_likelihood_tests()
    depth = critical_z(level) ** 2 / 2 * fit.scale
    # Multiples of one function, as in a table of odds ratios, share one profile.
    sizes = working[np.arange(len(working)), np.abs(working).argmax(axis=1)] if fit.k else []
    units = [c / size + 0.0 for c, size in zip(working, sizes, strict=True)]
    keys = [f"profile {level} {sha256(_rounded(c)).hexdigest()[:16]}" for c in units]

    new = {key: c for key, c in zip(keys, units, strict=True) if key not in fit.remembered}
    if new:
        rows = tracked(_solved(fit, np.array([*new.values()]), depth), "Profiling", len(new))
        fit.remembered.update(zip(new, rows, strict=True))
    table = np.array([fit.remembered[key] for key in keys], dtype=float).reshape(-1, 3)
    table[:, :2] *= np.reshape(sizes, (-1, 1))
    table[np.less(sizes, 0), :2] = table[np.less(sizes, 0), 1::-1]
    if np.isnan(table).any():
        warnings.warn(
            "The profile of an estimate that is not finite could not be followed, so its limit or "
            "test is nan. Look for extreme values in the predictors, and centre any that lies far "
            "from 0, such as a date.",
            SeparationWarning,
            stacklevel=2,
        )
    return table


def _solved(fit: Model, functions: Matrix, depth: float) -> Iterator[list[float]]:
    objective, peak = fit.objective, fit.peak
    limiting = replace(objective, rows=peak.limiting(objective.rows, fit.likelihood))

    def solve(group: Matrix) -> list[list[float]]:
        found, is_finite = np.full((len(group), 3), np.nan), np.isfinite(peak.values(group))
        if is_finite.any():
            found[is_finite] = on_ridges(limiting, peak, group[is_finite], depth)
        for row, c, is_needed in zip(found, group, is_finite, strict=True):
            profile = _profile(fit, c)
            for j in np.flatnonzero(np.isnan(row)).tolist():
                # The profile of an estimate that does not exist is not worth the rest of the table.
                with nullcontext() if is_needed else suppress(ConvergenceError):
                    row[j] = profile.drop(0.0) if j == 2 else profile.limit(2 * j - 1, depth)
        found[:, 2] = 2 * np.maximum(found[:, 2], 0) / fit.scale
        return found.tolist()

    is_threaded = THREADED_CELLS[0] < objective.rows.n * fit.k < THREADED_CELLS[1]
    size = np.clip(MOST_GROUP_CELLS // fit.k**2, 1, MOST_A_GROUP)
    count = min(max(-(-len(functions) // size), 1 + is_threaded), len(functions))
    run = in_threads if is_threaded else map
    return chain.from_iterable(run(solve, np.array_split(functions, count)))


def profile_curve(
    fit: Model, name: object, *, level: float = 0.95, points: int = 21
) -> pd.DataFrame:
    """The likelihood-ratio `chisq` at each `value` of a coefficient, a little past its limits."""
    if name not in fit.names:
        hint = suggestion(str(name), map(str, fit.names), "coefficients")
        raise LogitkitError(f"There is no coefficient {quote(name)}. {hint}")
    j = fit.names.get_loc(name)
    if fit.is_aliased[j] or not fit.is_profiled(np.eye(len(fit.names))[[j]])[0]:
        raise LogitkitError(f"{quote(name)} has no profile in this fit. Choose another.")
    profile = _profile(fit, fit.to_user[j])
    lower, upper, _ = profile_table(fit, fit.to_user[[j]], level)[0]
    reach = 12 * profile.unit
    if np.isfinite(lower) != np.isfinite(upper):
        reach = max(reach, 3 * min(abs(lower), abs(upper)))
    if not np.isfinite(lower):
        lower = (upper if np.isfinite(upper) else reach / 2) - reach
    upper = upper if np.isfinite(upper) else lower + reach
    margin = 0.15 * (upper - lower)
    values = np.linspace(lower - margin, upper + margin, points)
    chisq = [2 * profile.drop(float(value)) / fit.scale for value in values]
    return pd.DataFrame({"value": values, "chisq": chisq})


def _rounded(c: Vector) -> bytes:
    """To ten digits, so that a saved model finds its limits on a machine that rounds otherwise."""
    mantissa, exponent = np.frexp(c)
    return (np.ldexp(mantissa.round(10), exponent) + 0.0).tobytes()


def _profile(fit: Model, c: Vector) -> Profile:
    return Profile(fit.restriction(c[None]))
