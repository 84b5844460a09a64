"""Profiles that are far from quadratic, checked by refits that share no code with the solver."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import optimize, special, stats

import logitkit as lk


def least(loss, start):
    options = {"xatol": 1e-9, "fatol": 1e-11, "maxiter": 5000, "maxfev": 5000}
    return optimize.minimize(loss, start, method="Nelder-Mead", options=options).fun


def test_a_step_that_lands_on_a_straight_slope_is_not_taken_for_a_limit():
    data = pd.DataFrame(
        {
            "y": [0, 0, 0, 1, 0, 1, 0, 1, 1, 1, 1, 0, 0, 1, 0],
            "t": [138, 619, 269, 136, -1407, 935, -107, 2374, 345, -353, 493, -672, -118, 117, 299],
            "g": list("acbaacabaabbbab"),
            "s": np.arange(15) // 5,
        }
    )
    x, y = np.c_[data.t / 1000, data.g == "b", data.g == "c"], data.y.to_numpy()
    gaps = [
        np.array([x[[*cases]].sum(axis=0) for cases in combinations(rows, y[rows].sum())])
        - y[rows] @ x[rows]
        for rows in np.arange(15).reshape(3, 5)
    ]
    fit = lk.conditional("y ~ t + g", data, strata="s")
    for level in 1 - np.logspace(-2, -7, 11):
        b = fit.coefficients("profile", level=level).upper["g[T.b]"]
        loss = least(
            lambda a, b=b: sum(special.logsumexp(g @ [a[0], b, a[1]]) for g in gaps), [0, 0]
        )
        assert_allclose(2 * (fit.loglik + loss), stats.chi2.ppf(level, 1), rtol=1e-6)


@pytest.mark.parametrize("code", [999, 999_999, 999_999_999])
def test_a_cloglog_limit_at_the_wall_that_an_outlier_makes(code):
    rng = np.random.default_rng(3)
    x, y = rng.normal(size=60), rng.random(60) < 0.3
    x[y] -= x[y].mean() - x[~y].mean() + 0.2
    x[np.argmin(y)] = code
    fit = lk.logistic_arrays(x[:, None], y, link="cloglog")
    b = fit.coefficients("profile").upper["x1"]

    def loss(a):
        hazard = np.exp(a[0] + b * x)
        return hazard[~y].sum() - np.log(-np.expm1(-hazard[y])).sum()

    assert_allclose(2 * (fit.loglik + least(loss, [-1.0])), stats.chi2.ppf(0.95, 1), rtol=1e-4)


def test_a_separated_intercept_out_of_reach_leaves_the_other_profiles():
    rng = np.random.default_rng(344)
    n, p = rng.integers(6, 40), rng.integers(1, 5)
    x = np.column_stack([rng.integers(0, rng.choice([2, 3, 10]), n) for _ in range(p)])
    y = (x - x.mean(0)) @ rng.normal(size=p) * rng.choice([0.5, 3]) + rng.logistic(size=n) > 0
    with pytest.warns(lk.SeparationWarning):
        near, far = (
            lk.logistic_arrays(x + t * np.eye(p)[0], y, link="cloglog").coefficients("profile")
            for t in (0, 1.7e9)
        )
    assert_allclose(far[1:], near[1:], rtol=1e-6)
    # So far from the data, the intercept is little but the slope times the distance.
    upper = far.upper["Intercept"]
    assert np.isnan(upper) or upper == pytest.approx(-1.7e9 * near.lower["x1"])


def test_a_profile_that_is_given_up_says_so(monkeypatch):
    def fail(*_):
        raise lk.ConvergenceError

    monkeypatch.setattr("logitkit.solve.restriction.Restriction.stages", fail)
    x = np.repeat([[0.0], [1.0]], [40, 5], axis=0)
    with pytest.warns(lk.SeparationWarning):
        fit = lk.logistic_arrays(x, np.r_[np.arange(40) % 2, np.ones(5)])
    with pytest.warns(lk.SeparationWarning, match="could not be followed"):
        table = fit.coefficients("profile")
    assert_allclose(table.loc["x1", ["lower", "upper", "p"]], [np.nan, np.inf, np.nan])
    assert np.isfinite(table.loc["Intercept"]).all()


def test_williams_settles_where_his_own_steps_swing():
    data = pd.DataFrame(
        {
            "x": [1.36, 1.22, -0.51, -0.3, -0.53, 0.57, -0.06, 0.75],
            "b": [1, 1, 1, 0, 0, 1, 0, 1],
            "n": [4, 2645, 816, 168, 3525, 243, 18200, 8],
            "y": [1, 695, 340, 73, 1285, 76, 9184, 3],
        }
    )
    fit = lk.logistic("y ~ x + b", data, trials="n", dispersion="williams")
    p = special.expit(np.c_[np.ones(8), data.x, data.b] @ fit.coef.to_numpy())
    squares = (data.y - data.n * p) ** 2 / (data.n * p * (1 - p))
    assert_allclose((squares / (1 + fit.dispersion * (data.n - 1))).sum(), 8 - 3, rtol=1e-6)


def test_williams_refuses_a_row_that_no_correlation_explains():
    x = np.r_[np.linspace(-2, 1, 2000), 4]
    events = np.r_[np.round(-1e5 * np.expm1(-np.exp(x[:-1]))), 0]
    data = pd.DataFrame({"x": x, "y": events, "n": [100_000] * 2000 + [2]})
    with pytest.raises(lk.LogitkitError, match="cannot explain"):
        lk.logistic("y ~ x", data, trials="n", link="cloglog", dispersion="williams")
