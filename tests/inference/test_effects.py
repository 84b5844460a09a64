"""Contrasts, margins and marginal effects. R's values come from reference.R."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from pytest import approx
from samples import cohort, election

import logitkit as lk


@pytest.fixture(scope="module")
def fit():
    return lk.logistic("y ~ news * ideology + log(age)", election())


def test_slopes_against_their_formulas_in_r(fit):
    table = fit.marginal_effects().loc[["age", "ideology", "news[T.seldom]"]]
    assert_allclose(table["estimate"], [-0.00014909472094, 0.18468220978094, -0.0184895396376])
    assert_allclose(table["se"], [0.00093205769729, 0.004977404271, 0.02851751328792], 1e-6)


def test_margins_against_marginaleffects(fit):
    table = fit.margins("news", at={"ideology": [2, 6]})
    assert table.index.tolist() == [("often", 2), ("often", 6), ("seldom", 2), ("seldom", 6)]
    assert_allclose(
        table["estimate"], [0.050062524212, 0.787135947044, 0.022366537857, 0.8253217218]
    )
    assert_allclose(table["se"], [0.0137397976, 0.0324399088, 0.00763570616, 0.0282664139], 1e-5)


def test_risk_ratio_against_marginaleffects(fit):
    assert_allclose(
        fit.risk_ratio("news"), [0.95649773621, 0.8362920284, 1.09398139442, 0.51628073], 1e-5
    )


def test_subgroups_against_a_nested_glm(fit):
    additive = lk.logistic("y ~ news + ideology + log(age)", election())
    for model in (fit, additive):
        table = model.subgroups("ideology", by="news")
        assert_allclose(table["odds_ratio"], [2.894338777453, 3.791044387429])
        assert_allclose(table["lower"], [2.363469149932, 3.001617975099])
        assert_allclose(table["p_interaction"], 0.086240974142, rtol=1e-6)


@pytest.mark.parametrize("coding", ["reference", "effect"])
def test_a_contrast_is_a_difference_of_predictions(coding):
    fit = lk.logistic("y ~ bs(x, df=4) * arm + dose", cohort(n=600), coding=coding)
    eta = fit.predict({"x": [1, -1], "arm": "b", "dose": 3})["xbeta"]
    assert fit.contrast("x", (1, -1), at={"arm": "b"})["odds_ratio"] == approx(
        np.exp(eta[0] - eta[1])
    )
    with pytest.raises(lk.LogitkitError, match='depends on "arm"'):
        fit.contrast("x", (1, -1))
    with pytest.raises(lk.LogitkitError, match="curve"):
        fit.contrast("x", at={"arm": "b"})
    assert np.isfinite(fit.marginal_effects()).all(axis=None)


@pytest.mark.parametrize("kind", ["average", "means", "base_rate"])
def test_both_routes_to_a_slope_agree(kind):
    data = cohort().assign(dose=lambda d: d["dose"] + 5000)
    plain, wrapped = (
        lk.logistic(f"y ~ {t} + arm", data, link="probit", offset="shift")
        for t in ("x + dose", "center(x) + I(dose/2)")
    )
    assert_allclose(plain.marginal_effects(kind), wrapped.marginal_effects(kind), rtol=1e-6)


def test_what_the_data_do_not_determine_gets_no_number():
    data = cohort(n=400).query("not (arm == 'a' and count == 1)")
    fit = lk.logistic("y ~ arm * C(count) + I(x > 0)", data)
    assert fit.margins("arm")["estimate"].isna().tolist() == [True, False, False]
    assert np.isnan(fit.marginal_effects().loc["x", "estimate"])
    assert np.isfinite(fit.contrast("arm", ("c", "b"), at={"count": 1})).all()
    with pytest.raises(lk.LogitkitError, match="do not determine"):
        fit.contrast("arm", ("b", "a"), at={"count": 1})


def test_standardized_by_hand():
    data = cohort()
    fit = lk.logistic("y ~ x + dose", data)
    scaled, rows = fit.coef[1:] * data[["x", "dose"]].std(), fit.predict()
    assert_allclose(fit.standardized(), scaled * np.sqrt(3) / np.pi)
    assert_allclose(
        fit.standardized("latent"), scaled / np.sqrt(rows["xbeta"].var() + np.pi**2 / 3)
    )
    assert_allclose(
        fit.standardized("menard"), scaled * rows["p"].corr(data["y"]) / rows["xbeta"].std()
    )


@pytest.mark.parametrize(("ci", "test"), [("wald", "wald"), ("profile", "lr")])
def test_subgroups_of_a_factor_with_several_levels(ci, test):
    data = cohort(n=600).assign(side=lambda d: np.where(d["x"] > 0, "high", "low"))
    fit = lk.logistic("y ~ arm * side", data, reference={"arm": "b"})
    table = fit.subgroups("arm", by="side", ci=ci)
    assert table.index.tolist() == [("high", "a"), ("high", "c"), ("low", "a"), ("low", "c")]
    odds = lk.odds(data.groupby(["side", "arm"])["y"].mean())
    assert table.loc[("low", "c"), "odds_ratio"] == approx(odds["low", "c"] / odds["low", "b"])
    assert_allclose(table["p_interaction"], fit.type3(test).loc["arm:side", "p"], rtol=1e-6)


def test_a_column_or_a_number_in_place_of_a_name_is_refused(fit):
    for method in fit.contrast, fit.margins, lambda by: fit.subgroups("ideology", by=by):
        with pytest.raises(lk.LogitkitError, match="its name, and this is a Series"):
            method(election()["age"])
    for method in fit.linearity, fit.interactions:
        with pytest.raises(lk.LogitkitError, match="3 is not among"):
            method(3)


def test_a_series_of_units_is_refused(fit):
    with pytest.raises(lk.LogitkitError, match="Give a dict"):
        fit.odds_ratios(units=election()[["ideology"]].std())
