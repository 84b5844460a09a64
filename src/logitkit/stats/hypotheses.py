"""Tests of linear hypotheses about the coefficients."""

from collections.abc import Mapping
from typing import Literal, TypeAlias

import numpy as np
import pandas as pd
from scipy import linalg

from logitkit.base.arrays import Matrix, Vector
from logitkit.base.distributions import chi_square_p
from logitkit.base.errors import LogitkitError
from logitkit.base.mixed import MixedSeries
from logitkit.base.options import Interval, check_choice
from logitkit.base.progress import tracked
from logitkit.base.words import quote, quotes
from logitkit.estimate.model import Model, remember
from logitkit.estimate.parameters import Linear
from logitkit.estimate.refit import refit
from logitkit.solve.linalg import inflation, invert
from logitkit.solve.maximum import Estimate
from logitkit.solve.newton import LogLikelihood
from logitkit.stats.coefficients import ESTIMATED, interval_columns, wald_columns
from logitkit.stats.linear_text import parse_equations, parse_function

Test: TypeAlias = Literal["wald", "lr", "score"]

# A covariance with more inflation than this is singular, as a sandwich of few clusters is.
SINGULAR = 1e14


@remember
def global_tests(fit: Model) -> pd.DataFrame:
    """The likelihood-ratio, score and Wald tests that every slope is 0.

    A test that is not valid for the fit is nan: Wald's under separation, and the other two
    with sampling weights or clusters.
    """
    slopes = fit.slopes(*fit.spec.terms)
    tests = {"lr": np.nan, "score": np.nan, "wald": wald_statistic(fit.estimates.take(slopes))}
    if not fit.why_no_likelihood_tests:
        restricted = without_slopes(fit)
        tests |= {"lr": lr_statistic(fit, restricted), "score": score_statistic(fit, restricted)}
    return test_table({name: (statistic, len(slopes)) for name, statistic in tests.items()})


def without_slopes(fit: Model) -> Estimate:
    """The null model, under the penalty or the weights that the fit itself has."""
    if fit.peak is fit.solution:
        return fit.null
    return refit(fit, np.eye(len(fit.names))[fit.slopes(*fit.spec.terms)])


def type3(fit: Model, test: Test = "wald") -> pd.DataFrame:
    """For each term, the test that its coefficients are all 0, with the others kept as coded.

    So a main effect inside an interaction is tested at the reference level (or 0) of its
    partners, or averaged over their levels under effect coding, as in SAS. Wald's test is nan
    for a term with an infinite estimate.
    """
    check_choice("test", test, Test)
    identity, tests = np.eye(len(fit.names)), {}
    for term in tracked(fit.spec.terms, "Testing terms", len(fit.spec.terms)):
        functions = identity[fit.slopes(term)]
        tests[term.name] = statistic(fit, functions, 0.0, test), len(functions)
    return test_table(tests).rename_axis("term")


def test(fit: Model, hypothesis: str, test: Test = "wald") -> pd.Series:
    """The joint test of equations such as "age = 0, race[T.black] = race[T.other]".

    Multipliers and constants are allowed, and an equation that the others imply adds no df.
    A nominal model's coefficients are written "level:name".
    """
    check_choice("test", test, Test)
    functions, values = parse_equations(hypothesis, fit.names.tolist())
    _refuse_aliased(fit, functions)
    functions, values = independent(functions, values)
    if np.isnan(result := statistic(fit, functions, values, test)):
        remedy = 'Use test="lr".' if fit.solution.limit else "Test fewer equations at once."
        raise LogitkitError(f"The {test} test of {quote(hypothesis)} is undefined here. {remedy}")
    row = np.array([result, len(functions), chi_square_p(result, len(functions))])
    return MixedSeries(row, ["statistic", "df", "p"], name=hypothesis)


def estimate(
    fit: Model, function: str, *, ci: Interval | None = None, level: float = 0.95
) -> pd.Series:
    """A linear function of the coefficients, such as "smoke + ht", with its test and limits."""
    multipliers, constant = parse_function(function, fit.names.tolist())
    _refuse_aliased(fit, multipliers[None])
    linear = fit.linear(multipliers[None], as_coded=True)
    columns = interval_columns(fit, multipliers[None], linear, ci, level)
    if constant:
        limits = {side: columns[side] + constant for side in ("lower", "upper")}
        columns = wald_columns(linear.values + constant, linear.se, level) | limits
        if (ci or fit.default_interval) == "profile" and fit.is_profiled(multipliers[None])[0]:
            lr = statistic(fit, multipliers[None], -constant, "lr")
            columns["p"] = np.array([chi_square_p(lr, 1)])
    row = np.concatenate([columns[name] for name in ESTIMATED])
    return pd.Series(row, ESTIMATED, name=function)


def statistic(fit: Model, functions: Matrix, values: Vector | float, test: Test) -> float:
    """The chi-square for independent equations Lb = c."""
    if test != "wald":
        fit.require_likelihood_tests()
    if not len(functions):
        return np.nan
    if test == "wald":
        return wald_statistic(fit.linear(functions, as_coded=True), values)
    if not fit.is_profiled(functions).all():
        raise LogitkitError('FLIC refits the intercept, which has only test="wald".')
    restricted = refit(fit, functions, values)
    return lr_statistic(fit, restricted) if test == "lr" else score_statistic(fit, restricted)


def independent(functions: Matrix, values: Vector) -> tuple[Matrix, Vector]:
    """The equations without those that the others imply."""
    sizes = np.abs(functions).max(axis=1)
    functions, values = functions / sizes[:, None], values / sizes
    r, order = linalg.qr(functions.T, mode="r", pivoting=True)
    kept = np.sort(order[: np.count_nonzero(np.abs(r.diagonal()) > 1e-10)])
    if len(kept) == len(functions):
        return functions, values
    implied = functions @ np.linalg.lstsq(functions[kept], values[kept])[0]
    if not np.allclose(implied, values, rtol=1e-8, atol=1e-10 * np.abs(values).max()):
        raise LogitkitError("These equations contradict each other. Leave one out.")
    return functions[kept], values[kept]


def test_table(tests: Mapping[str, tuple[float, int]]) -> pd.DataFrame:
    """Chi-square statistics and their degrees of freedom, with p-values."""
    statistics, df = np.array(list(tests.values()), dtype=float).reshape(-1, 2).T
    columns = {"statistic": statistics, "df": df.astype(int), "p": chi_square_p(statistics, df)}
    return pd.DataFrame(columns, list(tests))


def wald_statistic(linear: Linear, values: Vector | float = 0.0) -> float:
    """(Lb - c)' (LVL')⁻¹ (Lb - c)."""
    if not np.isfinite(linear.values).all():
        return np.nan
    if not len(linear.values):
        return 0.0
    # In an orthonormal basis of the functions, their own near-dependence costs no digits.
    scale = np.sqrt(linear.covariance.diagonal())
    scale = np.where(scale > 0, scale, 1.0)
    q, r = np.linalg.qr((linear.working * scale).T)
    covariance = q.T @ (linear.covariance / np.outer(scale, scale)) @ q
    inverse = invert(covariance)
    if inverse is None or not r.diagonal().all() or inflation(covariance, None, inverse) > SINGULAR:
        return np.nan
    gap = linalg.solve_triangular(r, linear.values - values, trans="T")
    return float(gap @ inverse @ gap)


def lr_statistic(fit: Model, restricted: Estimate) -> float:
    return max(2 * (fit.peak.loglik - restricted.loglik), 0.0) / fit.scale


def score_statistic(fit: Model, restricted: Estimate) -> float:
    """U'I⁻U at a restricted estimate, with the expected information."""
    family, theta = fit.likelihood, restricted.theta
    rows = restricted.limiting(fit.objective.rows, family)
    totals = LogLikelihood(family, rows).totals(theta)
    information = totals.information
    if not family.is_canonical:
        information = rows.sum(family.expected_information, theta)
    score = totals.score if fit.options.method == "ml" else fit.objective.score(theta)
    return score_form(score, information, is_singular=restricted.limit is not None) / fit.scale


def score_form(score: Vector, information: Matrix, *, is_singular: bool = False) -> float:
    """U'I⁻U, with a generalised inverse where there is no other."""
    inverse = None if is_singular else invert(information)
    if inverse is None:
        scale = np.sqrt(np.where(information.diagonal() > 0, information.diagonal(), 1))
        score, inverse = score / scale, linalg.pinvh(information / np.outer(scale, scale), 1e-11)
    return float(score @ inverse @ score)


def _refuse_aliased(fit: Model, functions: Matrix) -> None:
    if (named := functions.any(axis=0) & fit.is_aliased).any():
        raise LogitkitError(
            f"{quotes(fit.names[named])} was not estimated, as it depends on earlier columns. "
            "Leave it out."
        )
