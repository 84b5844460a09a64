"""Estimates with their standard errors, tests and limits."""

import numpy as np
import pandas as pd

from logitkit.base.arrays import Mask, Matrix, Vector
from logitkit.base.distributions import chi_square_p, critical_z, normal_p
from logitkit.base.options import Interval, check_choice
from logitkit.estimate.model import Model
from logitkit.estimate.parameters import Linear
from logitkit.stats.profile import profile_table

# What a table of effects or of linear functions takes from `wald_columns`.
ESTIMATED = ("estimate", "se", "z", "p", "lower", "upper")


def coef(fit: Model) -> pd.Series:
    """The estimates: nan if aliased or undetermined, ±inf if separation drives them there."""
    return pd.Series(fit.estimates.values.copy(), _labels(fit), name="estimate", copy=False)


def se(fit: Model) -> pd.Series:
    """The standard errors."""
    return pd.Series(fit.estimates.se, _labels(fit), name="se", copy=False)


def cov(fit: Model) -> pd.DataFrame:
    """The covariance of the estimates."""
    return pd.DataFrame(fit.estimates.cov, _labels(fit), _labels(fit))


def aliased(fit: Model) -> list[str]:
    """The columns left out because they depend linearly on earlier ones."""
    return [fit.spec.names[j] for j in fit.basis.aliased]


def coefficients(fit: Model, ci: Interval | None = None, *, level: float = 0.95) -> pd.DataFrame:
    """Each estimate with its test and limits.

    With `ci="wald"` they are normal, never t. With `"profile"`, the default for Firth's method,
    the limits are solved for exactly (R's `confint` interpolates), and `chisq` and `p` are the
    likelihood-ratio test's, so that p and the limits always agree.
    """
    columns = interval_columns(fit, np.eye(len(fit.names)), fit.estimates, ci, level)
    return pd.DataFrame(columns, _labels(fit))


def _labels(fit: Model) -> pd.Index:
    """Its own object, so that naming one table's index names no other."""
    return fit.names.view()


def interval_columns(
    fit: Model, functions: Matrix, linear: Linear, ci: Interval | None, level: float
) -> dict[str, Vector]:
    """The columns of `coefficients`, for any functions and their `fit.linear`."""
    ci = fit.default_interval if ci is None else ci
    check_choice("ci", ci, Interval)
    columns = wald_columns(linear.values, linear.se, level)
    if ci == "profile":
        rows = _profiled(fit, functions, linear)
        lower, upper, chisq = profile_table(fit, linear.working[rows], level).T
        for name, values in (("lower", lower), ("upper", upper), ("chisq", chisq)):
            columns[name][rows] = values
        columns["p"][rows] = chi_square_p(chisq, 1)
    return columns


def _profiled(fit: Model, functions: Matrix, linear: Linear) -> Mask:
    """A value that is nan for separation has a profile; one that is nan for aliasing has none."""
    return linear.is_defined & fit.is_profiled(functions) & linear.working.any(axis=1)


def wald_columns(estimate: Vector, se: Vector, level: float) -> dict[str, Vector]:
    margin = critical_z(level) * se
    with np.errstate(divide="ignore", invalid="ignore"):
        z = estimate / se
    return {
        "estimate": estimate,
        "se": se,
        "z": z,
        "chisq": z * z,
        "p": normal_p(z),
        "lower": estimate - margin,
        "upper": estimate + margin,
    }
