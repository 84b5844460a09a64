"""Profile limits, hypotheses, dispersion and comparisons. R's values come from reference.R."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from pytest import approx
from samples import cohort, election
from scipy import optimize, stats

import logitkit as lk


@pytest.fixture(scope="module")
def fit():
    return lk.logistic("y ~ news + ideology + age", election())


def test_against_drop1_and_uniroot(fit):
    assert_allclose(fit.type3("lr")["statistic"], [0.52802843523, 379.04222888921, 0.1197959465])
    assert_allclose(
        fit.type3("score")["statistic"], [0.52782264363, 319.95014553, 0.11974967138], 1e-6
    )
    limits = fit.coefficients("profile").loc["ideology", ["lower", "upper"]]
    assert_allclose(limits, [1.0415080321, 1.3488628543], rtol=1e-9)
    tenfold = fit.odds_ratios("profile", units={"ideology": -10}).loc[
        "ideology", ["upper", "lower"]
    ]
    assert_allclose(tenfold, np.exp(-10 * limits))


@pytest.mark.filterwarnings("ignore::logitkit.SeparationWarning")
def test_one_side_is_infinite_under_separation():
    fit = lk.logistic("y ~ x", {"x": [0, 0, 1], "y": [0, 1, 1], "n": [6, 4, 5]}, freq="n")

    def drop(b):
        def loss(a):
            return 6 * np.logaddexp(0, a) + 4 * np.logaddexp(0, -a) + 5 * np.logaddexp(0, -a - b)

        return 2 * (fit.loglik + optimize.minimize_scalar(loss).fun)

    row = fit.coefficients("profile").loc["x"]
    assert row["upper"] == np.inf
    assert (drop(row["lower"]), drop(0)) == approx((stats.chi2.isf(0.05, 1), row["chisq"]))


def test_hypotheses_in_words():
    fit = lk.logistic("y ~ arm + poly(x, 2) + I(dose**2)", cohort())
    b, v = fit.coef, fit.cov
    assert_allclose(fit.test("arm[T.b] = arm[T.c] = 0"), fit.type3().loc["arm"])
    implied = "poly(x,2)[1], poly(x, 2)[2] = 0, poly(x, 2)[1] = poly(x, 2)[2]"
    assert_allclose(fit.test(implied, "lr"), fit.type3("lr").loc["poly(x, 2)"])
    c = np.array([0, 2, -1, 0, 0, 0.25])
    found = fit.estimate("2 * (arm[T.b] + 1) - arm[T.c] + I(dose**2) / 4")
    assert_allclose(found[["estimate", "se"]], [c @ b + 2, np.sqrt(c @ v @ c)])
    refusals = {
        "arm[T.b] = 1, arm[T.b] = 2": "contradict",
        "arm[T.b] * arm[T.c]": "sums",
        "doze": "doze",
    }
    for text, words in refusals.items():
        with pytest.raises(lk.LogitkitError, match=words):
            fit.test(text)


def test_dispersion_scales_every_test():
    data = cohort()
    plain, scaled = (
        lk.logistic("r ~ x + arm", data, trials="m", dispersion=d) for d in (None, "pearson")
    )
    p = plain.predict()["p"]
    factor = ((data["r"] - data["m"] * p) ** 2 / (data["m"] * p * (1 - p))).sum() / (len(data) - 4)
    assert_allclose(scaled.cov, plain.cov * factor)
    assert_allclose(scaled.global_tests()["statistic"], plain.global_tests()["statistic"] / factor)
    wider = stats.chi2.cdf(stats.chi2.ppf(0.95, 1) * factor, 1)
    limits = ["lower", "upper"]
    assert_allclose(
        scaled.coefficients("profile")[limits], plain.coefficients("profile", level=wider)[limits]
    )


def test_williams_with_equal_trials_is_pearson():
    data = cohort().assign(m=8)
    williams, pearson = (
        lk.logistic("r ~ x", data, trials="m", dispersion=d) for d in ("williams", "pearson")
    )
    assert 1 + 7 * williams.dispersion == approx(pearson.dispersion)
    assert_allclose(williams.coefficients("profile"), pearson.coefficients("profile"))
    assert_allclose(williams.global_tests(), pearson.global_tests())
    assert williams.loglik == approx(pearson.loglik)


def test_compare_finds_nesting_in_the_columns():
    data = cohort()
    line, spline, other = (
        lk.logistic(f"y ~ {t}", data)
        for t in ("x", "rcs(x, 4)", "exp(x) + I(x**2) + x:dose + dose")
    )
    table = lk.compare(line=line, spline=spline, other=other)
    assert table.loc["spline", ["lr", "df"]].tolist() == approx(
        [2 * (spline.loglik - line.loglik), 2]
    )
    assert table["p"].isna().tolist() == [True, False, True]


def test_compare_needs_the_same_rows():
    data = cohort().assign(dose=lambda d: d["dose"].mask(d.index < 7))
    small, big = lk.logistic("y ~ x", data), lk.logistic("y ~ x + dose", data)
    with pytest.raises(lk.LogitkitError, match="same_rows=True"):
        lk.compare(small, big)
    table = lk.compare(small, big, same_rows=True)
    assert table["lr"].iloc[1] == approx(big.type3("lr").loc["dose", "statistic"])
    with pytest.raises(lk.LogitkitError, match="other values"):
        lk.compare(small, lk.logistic("y ~ x + arm", cohort(seed=1)))


@pytest.mark.parametrize("smaller", ["williams", "pearson", None])
def test_compare_tests_under_the_larger_models_williams_weights(smaller):
    data = cohort().assign(m=lambda d: 8 + 5 * (d.index % 3))
    small = lk.logistic("r ~ 1", data, trials="m", dispersion=smaller)
    big = lk.logistic("r ~ x", data, trials="m", dispersion="williams")
    assert big.dispersion > 0
    assert lk.compare(small, big)["lr"].iloc[1] == approx(big.type3("lr").loc["x", "statistic"])


@pytest.mark.parametrize("method", ["ml", "firth"])
@pytest.mark.parametrize("link", ["logit", "cloglog"])
def test_limits_found_together_equal_those_found_by_refits(monkeypatch, method, link):
    def table():
        fit = lk.logistic("y ~ x + dose * arm", cohort(), method=method, link=link)
        return fit.coefficients("profile")

    together = table()
    monkeypatch.setattr("logitkit.solve.ridges.MOST_STEPS", 0)
    assert_allclose(together, table(), rtol=1e-7, atol=1e-9)
