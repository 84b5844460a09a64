"""Firth's method, against its closed forms and a direct maximisation."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from pytest import approx
from samples import cohort
from scipy import optimize, stats

import logitkit as lk
from logitkit.solve import firth


@pytest.mark.parametrize("cells", [(5, 0, 2, 7), (0, 10**6, 3, 0), (1, 0, 0, 1)])
def test_a_two_by_two_table_gains_a_half_in_each_cell(cells):
    data = {"x": [1, 1, 0, 0], "y": [1, 0, 1, 0], "n": cells}
    a, b, c, d = np.array(cells) + 0.5
    fit = lk.logistic("y ~ x", data, freq="n", method="firth")
    assert_allclose(fit.coef, [np.log(c / d), np.log(a * d / (b * c))])


@pytest.mark.parametrize(
    ("link", "error"),
    [("logit", stats.logistic), ("probit", stats.norm), ("cloglog", stats.gumbel_l)],
)
def test_estimates_and_limits_are_the_penalised_likelihoods(link, error):
    data = cohort(n=25)
    x, y = np.c_[np.ones(25), data["x"]], data["y"].to_numpy()

    def loss(b):
        eta = x @ b + data["shift"].to_numpy()
        w = np.exp(2 * error.logpdf(eta) - error.logcdf(eta) - error.logsf(eta))
        loglik = np.where(y, error.logcdf(eta), error.logsf(eta)).sum()
        return -loglik - np.linalg.slogdet(x.T * w @ x)[1] / 2

    fit = lk.logistic("y ~ x", data, offset="shift", link=link, method="firth")
    assert_allclose(fit.coef, optimize.minimize(loss, [0, 0]).x, atol=1e-5)
    assert fit.loglik == approx(-loss(fit.coef.to_numpy()))
    row = fit.coefficients().loc["x"]
    for b, chisq in ((row["lower"], 3.8414588), (row["upper"], 3.8414588), (0, row["chisq"])):
        best = optimize.minimize_scalar(lambda a, b=b: loss(np.array([a, b])), (-1, 0)).fun
        assert 2 * (fit.loglik + best) == approx(chisq)
    assert 2 * (fit.loglik - fit.loglik_null) == approx(row["chisq"])


def test_the_bound_on_the_hessian_reaches_the_same_answer(monkeypatch):
    data = cohort().assign(y=lambda d: d["y"] * (d["arm"] != "c"))
    exact = lk.logistic("y ~ x + arm", data, method="firth").coefficients()
    monkeypatch.setattr(firth, "MOST_PAIRED", 1)
    assert_allclose(
        lk.logistic("y ~ x + arm", data, method="firth").coefficients(), exact, rtol=1e-6
    )


def test_flic_keeps_the_slopes_and_predicts_the_base_rate():
    data = cohort(n=40)
    plain, flic = (lk.logistic("y ~ x + arm", data, method=m) for m in ("firth", "flic"))
    assert_allclose(flic.coefficients()[1:], plain.coefficients()[1:])
    assert flic.predict()["p"].mean() == approx(data["y"].mean())
    assert plain.predict()["p"].mean() != approx(data["y"].mean())
