"""A level without events is found whole, whatever the shape of the other columns."""

import numpy as np
import pytest

import logitkit as lk


@pytest.mark.parametrize("term", ["bs(z, df=4)", "rcs(z, 5)"])
@pytest.mark.parametrize("seed", range(8))
def test_a_spline_with_a_knot_at_the_median_hides_no_row(term, seed):
    rng = np.random.default_rng(seed)
    n = 2 * rng.integers(60, 200)
    data = {"z": rng.lognormal(0, 0.4, n), "g": np.resize(list("abc"), n)}
    data["y"] = (rng.random(n) < 0.5) & (data["g"] != "b")
    with pytest.warns(lk.SeparationWarning):
        fit = lk.logistic(f"y ~ g + {term}", data)
    assert fit.separation.coefficients == ["g[T.b]"]
    assert fit.separation.n_rows == (data["g"] == "b").sum()


@pytest.mark.parametrize("shape", ["outliers", "dust"])
@pytest.mark.parametrize("seed", range(6))
def test_outliers_and_rounding_dust_hide_no_row(shape, seed):
    rng = np.random.default_rng(seed)
    z, g = rng.normal(size=120), np.resize(list("abc"), 120)
    y = (z + rng.logistic(size=120) > 0) & (g != "b")
    if shape == "outliers":
        z[[1, 4]] = 999_999_999  # both in the level without events
    else:
        z[24:] *= 1e-16
    with pytest.warns(lk.SeparationWarning):
        fit = lk.logistic("y ~ g + z", {"y": y, "g": g, "z": z})
    rest = lk.logistic("y ~ g + z", {"y": y[g != "b"], "g": g[g != "b"], "z": z[g != "b"]})
    assert fit.separation.n_rows == 40
    assert fit.coef["z"] == pytest.approx(rest.coef["z"])


@pytest.mark.parametrize("seed", range(4))
def test_a_level_too_rare_for_a_sample_keeps_its_finite_coefficient(seed):
    rng = np.random.default_rng(seed)
    z, g = rng.normal(size=9000), rng.choice(list("abc"), 9000)
    y = (z + rng.logistic(size=9000) > 0) & (g != "b")
    rare = rng.choice(9000, 2, replace=False)
    g[rare], y[rare] = "d", [True, False]
    with pytest.warns(lk.SeparationWarning):
        fit = lk.logistic("y ~ g + z", {"y": y, "g": g, "z": z})
    rest = lk.logistic("y ~ g + z", {"y": y[g != "b"], "g": g[g != "b"], "z": z[g != "b"]})
    assert fit.separation.coefficients == ["g[T.b]"]
    assert fit.se.dropna().to_dict() == pytest.approx(rest.se.to_dict())
