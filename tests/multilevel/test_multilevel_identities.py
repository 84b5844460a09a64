"""Ways of stating one problem that must give one answer."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import logitkit as lk

same = partial(assert_allclose, rtol=1e-6, atol=1e-8)
FAMILIES = {
    "nominal": lk.nominal,
    "ordinal": lk.ordinal,
    "partial": partial(lk.ordinal, nonproportional=["g"]),
}
each_family = pytest.mark.parametrize("family", FAMILIES.values(), ids=FAMILIES)


@pytest.mark.parametrize(
    "options", [{}, {"freq": "f"}, {"weights": "w"}, {"cluster": "id"}, {"cov": "HC1"}]
)
@pytest.mark.parametrize("family", [lk.nominal, lk.ordinal])
def test_two_levels_give_the_binary_fit(simulate, family, options):
    data = simulate(levels=2)
    binary, fit = (f("y ~ x + g", data, **options) for f in (lk.logistic, family))
    same(fit.coef, binary.coef * [-1 if family is lk.ordinal else 1, 1, 1, 1])
    same(fit.se, binary.se)
    same(fit.r2(), binary.r2())
    same(fit.global_tests(), binary.global_tests())
    same(fit.odds_ratios(), binary.odds_ratios())
    same(fit.predict()[1], binary.predict()["p"])
    same(fit.marginal_effects().loc[1], binary.marginal_effects())
    same(fit.confusion_matrix().to_numpy().ravel(), binary.classification().iloc[0, [2, 1, 3, 0]])
    if family is lk.ordinal:
        same(fit.association(), binary.association())
    if not fit.why_no_likelihood_tests:
        same(fit.goodness_of_fit(), binary.goodness_of_fit().iloc[:3])
        same(fit.odds_ratios("profile"), binary.odds_ratios("profile"))


def test_two_levels_under_the_other_links(simulate):
    data, options = simulate(levels=2), {"information": "expected"}
    probit = lk.ordinal("y ~ x", data, link="probit", offset="o", **options)
    binary = lk.logistic("y ~ x", data, link="probit", offset="o")
    same(probit.coef * [-1, 1], binary.coef)
    same(probit.se, binary.se)
    cloglog = lk.ordinal("y ~ x", data, link="cloglog", **options)
    same(cloglog.coef * [1, -1], lk.logistic("y ~ x", data, link="cloglog", event=0).coef)


@each_family
def test_freq_gives_the_expanded_rows(simulate, family):
    data = simulate(250)
    short = family("y ~ x + z + g", data, freq="f", cov="HC0")
    long = family("y ~ x + z + g", data.loc[data.index.repeat(data["f"])], cov="HC0")
    methods = ["coefficients", "r2", "global_tests", "goodness_of_fit", "confusion_matrix"]
    for method in methods + ["association", "threshold_slopes"] * (family is not lk.nominal):
        same(getattr(short, method)(), getattr(long, method)())


@each_family
def test_counting_patterns_and_warm_starts_change_nothing(simulate, family):
    data = simulate(24_000).assign(x=lambda d: d["x"].round())
    counts = data.value_counts(["x", "g", "y"]).reset_index()
    small = family("y ~ x + g", counts, freq="count")
    same(family("y ~ x + g", data).coefficients(), small.coefficients())
    warm = family("y ~ x + g", data.assign(x=data["x"] + 0.5))
    assert warm.loglik == pytest.approx(small.loglik, rel=1e-11)
    same(warm.odds_ratios(), small.odds_ratios(), rtol=1e-5)


@each_family
def test_an_aliased_column_or_a_far_origin_changes_no_prediction(simulate, family):
    data = simulate()
    plain = family("y ~ x + g", data)
    fit = family("y ~ far + twice + g", data.assign(far=data["x"] + 1e6, twice=2 * data["x"]))
    assert (fit.aliased, fit.k) == (["twice"], plain.k)
    same(fit.predict(), plain.predict())
    same(fit.type3("lr").loc["g"], plain.type3("lr").loc["g"])


def test_an_aliased_nonproportional_term_is_left_out(simulate):
    data = simulate().assign(copy=lambda d: d["z"])
    fit = lk.ordinal("y ~ z + copy + x", data, nonproportional=["z", "copy"])
    plain = lk.ordinal("y ~ z + x", data, nonproportional=["z"])
    same(fit.coef.dropna(), plain.coef)
    same(fit.proportional_odds_test(), plain.proportional_odds_test())


@each_family
def test_effect_coding_changes_no_odds_ratio(simulate, family):
    data = simulate()
    coded = family("y ~ x + g", data, coding="effect", reference={"g": "a"})
    same(coded.odds_ratios(), family("y ~ x + g", data).odds_ratios())


@each_family
def test_marginal_effects_are_differences_of_predictions(simulate, family):
    data = simulate()
    fit = family("y ~ x + z * g", data)
    effects = fit.marginal_effects()["estimate"]
    for name in "xz":
        high, low = (fit.predict(data.assign(**{name: data[name] + h})) for h in (1e-5, -1e-5))
        same(effects[:, name], (high - low).mean() / 2e-5)
    high, low = (fit.predict(data.assign(g=level)).mean() for level in "ba")
    same(effects[:, "g[T.b]"], high - low)
    same(fit.risk_ratio("g", ("b", "a"))["estimate"], high / low)


def test_the_base_level_changes_no_probability(simulate):
    data = simulate()
    first, other = lk.nominal("y ~ x + g", data), lk.nominal("y ~ x + g", data, base=2)
    same(other.predict(), first.predict())
    same(other.coef.loc[0], -first.coef.loc[2])
    same(other.type3(), first.type3())
    same(first.contrast("g", ("c", "a"))["odds_ratio"], np.exp(first.coef[:, "g[T.c]"]))


def test_reversing_the_order_mirrors_the_fit(simulate):
    data = simulate()
    up, down = lk.ordinal("y ~ x + g", data), lk.ordinal("y ~ x + g", data, order=[3, 2, 1, 0])
    same(down.coef, -up.coef.iloc[[2, 1, 0, 3, 4, 5]])
    for kind in ("score", "brant", "lr"):
        same(down.proportional_odds_test(kind, True), up.proportional_odds_test(kind, True))


def test_freeing_a_lone_factor_is_the_nominal_model(simulate):
    data = simulate()
    fits = lk.ordinal("y ~ g", data), lk.ordinal("y ~ g", data, nonproportional="g")
    same(fits[1].predict(), lk.nominal("y ~ g", data).predict())
    test = fits[0].proportional_odds_test("lr")
    same(fits[0].goodness_of_fit().loc["deviance"], test)
    same(lk.compare(equal=fits[0], free=fits[1]).loc["free", ["lr", "df", "p"]], test)
    assert list(fits[1].contrast("g", ("b", "a")).index) == fits[1].thresholds


def test_subgroups_of_a_freed_product_have_a_row_for_each_threshold(simulate):
    fit = lk.ordinal("y ~ x * g + z", simulate(), nonproportional="g:x")
    ratios = fit.subgroups("x", by="g")["odds_ratio"]
    same(ratios["a"], [np.exp(fit.coef["x"])] * 3)
    same(ratios["b", "1|2"], np.exp(fit.coef["x"] + fit.coef["x:g[T.b]:1|2"]))
    same(fit.contrast("z")["odds_ratio"], np.exp(fit.coef["z"]))


def test_more_columns_need_not_hold_a_nonproportional_model(simulate):
    data = simulate(levels=3)
    small, big = lk.ordinal("y ~ x", data, nonproportional="x"), lk.ordinal("y ~ x + g", data)
    assert lk.compare(small=small, big=big)["p"].isna().all()


@each_family
def test_the_trio_follows_its_definitions(simulate, family):
    data = simulate().query("y > 0 or z > 1")
    fit = family("y ~ x + g", data, weights="w")
    y, p, w = pd.get_dummies(data["y"]).to_numpy(float), fit.predict().to_numpy(), data["w"]
    shares = w @ y / w.sum()
    gaps = w @ (y * p) / (w @ y) - w @ ((1 - y) * p) / (w @ (1 - y))
    r2 = fit.r2()
    same(r2["ols"], 1 - (w @ (y - p) ** 2).sum() / (w @ (y - shares) ** 2).sum())
    same(r2["tjur"], np.average(gaps, weights=shares * (1 - shares)))
    same(r2["mcfadden"], 1 - (w @ (y * np.log(p))).sum() / (w @ y @ np.log(shares)))
    same(r2["tjur"], (r2["ols"] + r2["model"]) / 2)
    same(r2["count"], np.trace(fit.confusion_matrix()) / fit.n)


def test_brant_compares_the_binary_fits(simulate):
    data = simulate(levels=3)
    fit = lk.ordinal("y ~ x", data, cluster="id")
    # Both binary fits as one, with each row twice: their difference is an interaction.
    stacked = pd.concat([data.assign(y=data["y"] > cut, cut=cut) for cut in (0, 1)])
    both = lk.logistic("y ~ x * cut", stacked, cluster="id")
    same(fit.proportional_odds_test("brant"), both.type3().loc["x:cut"])
    same(fit.threshold_slopes().iloc[0, :2], [both.coef["x"], both.se["x"]])


@pytest.mark.parametrize("link", ["probit", "cloglog"])
def test_brant_agrees_with_its_sandwich_where_the_model_holds(link):
    rng = np.random.default_rng(1)
    x = rng.normal(size=20_000)
    error = rng.normal(size=len(x)) if link == "probit" else -rng.gumbel(size=len(x))
    data = {"x": x, "y": np.digitize(0.4 * x + error, [-1, 0, 0.6])}
    tests = [
        lk.ordinal("y ~ x", data, link=link, cov=cov).proportional_odds_test("brant")["statistic"]
        for cov in ("model", "HC0")
    ]
    assert tests[0] == pytest.approx(tests[1], rel=0.05)


@each_family
def test_hosmer_lemeshow_follows_its_definition(simulate, family):
    data = simulate()
    fit = family("y ~ x + g", data)
    p = fit.predict()
    risk = 1 - p[0] if family is lk.nominal else p @ np.arange(4)
    group = pd.qcut(risk, 10, labels=False)
    observed, expected = pd.crosstab(group, data["y"]).to_numpy(), p.groupby(group).sum().to_numpy()
    test = fit.hosmer_lemeshow()
    same(test.table["observed"], observed)
    same(test.statistic, ((observed - expected) ** 2 / expected).sum())
    assert test.df == (24 if family is lk.nominal else 26)


def test_five_hundred_levels(simulate):
    data = simulate(3_000, levels=500)
    fit = lk.ordinal("y ~ x + g", data)
    assert fit.k == 502 and fit.coef.iloc[:499].is_monotonic_increasing
    assert abs(fit.coef["x"] - 0.4) < 3 * fit.se["x"]
    same(fit.loglik_null, -3_000 * np.log(500))
    assert "499 thresholds" in fit.summary()


def test_a_nominal_null_model_without_an_intercept_gives_equal_chances(simulate):
    fit = lk.nominal("y ~ 0 + x", simulate())
    assert fit.loglik_null == pytest.approx(-400 * np.log(4))
