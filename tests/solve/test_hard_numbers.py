"""The answer does not depend on scales, origins, row order or the route taken."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from samples import cohort
from threadpoolctl import threadpool_info

import logitkit as lk


def textbook(x, y):
    """Plain Newton steps on a dense, well-scaled design."""
    x, b = np.c_[np.ones(len(y)), x], np.zeros(x.shape[1] + 1)
    for _ in range(25):
        p = 1 / (1 + np.exp(-x @ b))
        v = np.linalg.inv(x.T * (p * (1 - p)) @ x)
        b += v @ x.T @ (y - p)
    return b, np.sqrt(v.diagonal())


@pytest.fixture(scope="module")
def tall():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(90_000, 4))
    return x, (x @ [0.5, -1, 0, 0.2] + rng.logistic(size=len(x)) > 1) * 1.0


@pytest.mark.parametrize("twist", ["plain", "sorted", "rare", "outlier", "columns first"])
def test_the_warm_start_never_shows(tall, twist):
    x, y = (array.copy() for array in tall)
    if twist == "sorted":
        x, y = x[np.argsort(y)], np.sort(y)
    if twist == "rare":
        x[:, 2], x[[5, 6, 7], 2], y[[5, 6, 7]] = 0, 1, [0, 1, 1]
    if twist == "outlier":
        x[5, 0], y[5] = 60, 0
    fit = lk.logistic_arrays(np.asfortranarray(x) if twist == "columns first" else x, y)
    b, se = textbook(x, y)
    assert_allclose(fit.coef, b, rtol=1e-9, atol=1e-12)
    assert_allclose(fit.se, se, rtol=1e-7)


def test_unix_times_and_extreme_scales():
    data = cohort()
    plain = lk.logistic("y ~ x + dose * arm", data)
    odd = lk.logistic(
        "y ~ x + dose * arm", data.assign(x=data["x"] * 1e-9, dose=data["dose"] * 600 + 1.7e9)
    )
    assert odd.aliased == []
    assert_allclose(odd.loglik, plain.loglik, rtol=1e-9)
    assert_allclose(
        [odd.coef["x"] * 1e-9, odd.se["dose"] * 600], [plain.coef["x"], plain.se["dose"]]
    )
    assert_allclose(odd.predict(), plain.predict(), rtol=1e-6)
    assert_allclose(odd.global_tests()["statistic"], plain.global_tests()["statistic"], rtol=1e-6)


def test_a_far_outlier_on_the_right_side_changes_nothing():
    data = cohort()
    far = pd.concat([data, data.iloc[:1].assign(x=1e12, y=1)])
    assert_allclose(
        lk.logistic("y ~ x", far).coefficients(), lk.logistic("y ~ x", data).coefficients()
    )


def test_aliased_columns_are_named_and_take_no_df():
    data = cohort().assign(total=lambda d: d["x"] / 3 + d["dose"] / 7, year=2020)
    fit, plain = lk.logistic("y ~ x + year + dose + total", data), lk.logistic("y ~ x + dose", data)
    assert fit.aliased == ["year", "total"]
    assert_allclose(fit.coef.dropna(), plain.coef)
    assert_allclose(fit.global_tests(), plain.global_tests())
    assert fit.aic == pytest.approx(plain.aic)
    assert_allclose(fit.predict(data), plain.predict(data))
    assert fit.predict(data.assign(year=2021))["p"].isna().all()


def test_nearly_aliased_columns_are_kept():
    data = cohort().assign(near=lambda d: d["dose"] + 1e-7 * d["x"])
    fit, plain = lk.logistic("y ~ dose + near", data), lk.logistic("y ~ dose + x", data)
    assert_allclose(
        [fit.coef["near"], fit.se["near"]], [plain.coef["x"] * 1e7, plain.se["x"] * 1e7], rtol=1e-6
    )


def test_counted_patterns_equal_the_rows():
    data = cohort(n=5000).assign(zero=0.0)
    for options in ({}, {"freq": "count"}, {"weights": "w"}, {"cov": "HC3"}):
        counted = lk.logistic("y ~ arm * dose", data, **options)
        by_row = lk.logistic("y ~ arm * dose", data, offset="zero", **options)
        assert counted.sample.compact.n == 48
        assert_allclose(counted.coefficients(), by_row.coefficients())
        assert_allclose(counted.r2(), by_row.r2())
        assert_allclose(counted.predict(), by_row.predict())


def test_fits_in_threads_are_identical_and_leave_blas_alone(tall):
    alone, before = lk.logistic_arrays(*tall), threadpool_info()
    with ThreadPoolExecutor(3) as pool:
        for fit in pool.map(lambda _: lk.logistic_arrays(*tall), range(6)):
            assert_array_equal(fit.cov, alone.cov)
    assert threadpool_info() == before


def test_later_edits_never_change_a_fit():
    data = cohort()
    fit = lk.logistic("y ~ x + arm", data)
    expected = lk.logistic("y ~ x + arm", data.copy()).r2()
    data.loc[:, ["x", "y"]] = 1
    assert_array_equal(fit.r2(), expected)

    x = np.random.default_rng(0).normal(size=(110_000, 20))
    fit = lk.logistic_arrays(x, np.arange(len(x)) % 2)
    assert fit.predict()["p"].notna().all()
    x[77, 3] += 1
    with pytest.raises(lk.LogitkitError, match="edited"):
        fit.predict()


@pytest.mark.parametrize("last", [2.0, 2.5])
def test_counting_patterns_changes_nothing_even_beside_a_late_fraction(last):
    rng = np.random.default_rng(4)
    x = rng.integers(-2, 3, (150_000, 2)).astype(float)
    x[-1, 0], y = last, (x.sum(axis=1) / 3 + rng.logistic(size=len(x)) > 0) * 1.0
    fit = lk.logistic("y ~ a + b", {"y": y, "a": x[:, 0], "b": x[:, 1]})
    assert (fit.sample.compact.n == 50) == (last == 2)
    assert_allclose([fit.coef, fit.se], textbook(x, y), rtol=1e-7)
