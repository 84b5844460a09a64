"""Edge cases, refusals, and what the sections say."""

import json

import numpy as np
import pandas as pd
import pytest

import logitkit as lk
from logitkit.present import diagnostics
from logitkit.present.document import Document

DATA = lk.example("election").assign(y=lambda d: (d["vote"] == "Dole").astype(int), n=1)
FIT = lk.logistic("y ~ ideology + age", DATA)
Y, P = [0, 1, 0, 1], [0.2, 0.7, 0.4, 0.3]


def text(section):
    return " ".join(str(Document("", (section,))).split())


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: lk.evaluate(Y, [0.1, 1.5, 0.2, 0.3]), "1.5 in row 1"),
        (lambda: lk.evaluate(P, Y), "outcomes first"),
        (lambda: lk.evaluate(Y, P[:3]), "3 values"),
        (lambda: lk.evaluate(Y, np.ones((4, 2)) / 2), r"p\[:, 1\]"),
        (lambda: lk.evaluate("y", P), "values themselves"),
        (lambda: lk.evaluate(list("abab"), P), "event="),
        (lambda: lk.evaluate([0, 0, 0, 0], P, trials=[2, 2, 2, 2]), "no events"),
        (lambda: lk.evaluate(pd.Series(Y), pd.Series(P, [3, 2, 1, 0])), "different indexes"),
        (lambda: lk.evaluate(Y, P).classification(leave_one_out=True), "needs the model"),
        (lambda: FIT.evaluate(DATA[DATA["y"] == 1]), "only events"),
        (lambda: FIT.evaluate(DATA.drop(columns="y")), 'no column "y"'),
        (lambda: FIT.classification(50), "50"),
        (lambda: FIT.classification("0.5"), "probability"),
        (lambda: FIT.hosmer_lemeshow(2.5), "whole number"),
        (lambda: FIT.hosmer_lemeshow(rule="stata"), "quantile"),
        (lambda: FIT.roc(level=95), "fraction"),
        (lambda: FIT.linearity("agee"), 'Did you mean "age"'),
        (lambda: FIT.interactions(test="score"), "wald"),
        (lambda: lk.compare_auc(FIT, P), "lk.evaluate"),
        (lambda: lk.compare_auc(FIT, lk.logistic("y ~ age", DATA[1:])), "same complete rows"),
        (lambda: lk.compare_auc(FIT, lk.logistic("y ~ age", DATA, event=0)), "same event"),
        (lambda: lk.least_squares("y ~ age", DATA, "logit"), "trials="),
        (lambda: lk.least_squares("y ~ ideology", DATA, weighted=True), "not between 0 and 1"),
        (lambda: lk.least_squares("y ~ x", {"y": [0, 1], "x": [1, 2]}), "residual variance"),
    ],
)
def test_refusals(call, words):
    with pytest.raises(lk.LogitkitError, match=words):
        call()


def test_missing_rows_are_counted():
    assert lk.evaluate([*Y, None, 1], [*P, 0.5, np.nan]).n_dropped == 2
    gaps = DATA.assign(age=DATA["age"].mask(DATA.index < 3), y=DATA["y"].mask(DATA.index == 9))
    assert (FIT.evaluate(gaps).n, FIT.evaluate(gaps).n_dropped) == (940, 4)
    table = lk.logistic("y ~ age", gaps).influence()
    assert table.index[table["leverage"].isna()].tolist() == [0, 1, 2, 9]


def test_a_certain_prediction_that_is_wrong():
    scored = lk.evaluate([1, 0, 1, 0], [0, 0.2, 0.9, 0.4])
    assert scored.r2()["mcfadden"] == -np.inf
    assert scored.hosmer_lemeshow().p == 0
    assert scored.calibration().isna().tolist() == [False, True, True]
    assert json.loads(json.dumps(scored.to_dict(), allow_nan=False))["r2"]["mcfadden"] == "-inf"


def test_outside_probabilities_lose_no_degrees_of_freedom():
    p = FIT.predict()["p"]
    assert lk.evaluate(DATA["y"], p).hosmer_lemeshow().df == 10
    inside = lk.evaluate(DATA["y"], p, in_sample=True).hosmer_lemeshow()
    assert inside.p == pytest.approx(FIT.hosmer_lemeshow().p)


def test_a_fit_can_be_compared_with_outside_probabilities():
    small = lk.logistic("y ~ age", DATA)
    outside = lk.evaluate(DATA["y"], small.predict()["p"], freq=DATA["n"])
    np.testing.assert_allclose(lk.compare_auc(FIT, outside), lk.compare_auc(FIT, small))


def test_a_model_without_slopes():
    fit = lk.logistic("y ~ 1", DATA)
    assert fit.roc().auc == 0.5
    assert fit.goodness_of_fit()["p"].isna().all()
    assert np.isnan(fit.calibration()["slope"])
    assert fit.linearity().empty and fit.interactions().empty and fit.collinearity().empty


def test_leverage_one_has_no_deletion_measures():
    fit = lk.logistic("r ~ g", {"g": ["a", "b", "b"], "r": [1, 2, 4], "m": [5] * 3}, trials="m")
    assert fit.influence()["c"].isna().tolist() == [True, False, False]
    assert "leverage is 1 in 1 row" in text(diagnostics.influence_section(fit))


@pytest.mark.parametrize("link", ["logit", "probit", "cloglog"])
def test_one_step_deletion_is_close_to_refitting(link):
    fit, without = (lk.logistic("y ~ income + age", d, link=link) for d in (DATA, DATA[1:]))
    steps = fit.influence().filter(like="dfbetas").iloc[0]
    np.testing.assert_allclose(steps, (fit.coef - without.coef) / fit.se, atol=0.01)


def test_direct_tests_skip_what_the_model_has():
    data = DATA.rename(columns={"income": "net income"})
    data = data.assign(
        zeros=data["population"] * (data.index % 30 == 0), old=1 * (data["age"] > 50)
    )
    formula = "y ~ rcs(age, 3) + `net income` + I(`net income` ** 2) + zeros * old + C(tv_news)"
    fit = lk.logistic(formula, data)
    assert list(fit.linearity().dropna().index) == ["net income", "zeros"]
    assert len(fit.interactions("net income").dropna()) == 4
    assert "zeros:old" not in fit.interactions("old").index


@pytest.mark.parametrize("link", ["probit", "cloglog"])
def test_z_values_are_standard_normal_for_other_links(link):
    rng = np.random.default_rng(5)
    x, m = np.linspace(-1.5, 1.2, 150), np.full(150, 3)
    p = lk.logistic_arrays(x, np.digitize(x, [-1, 0.3]), trials=m, link=link).predict()["p"]
    fits = (lk.logistic_arrays(x, rng.binomial(m, p), trials=m, link=link) for _ in range(150))
    z = pd.DataFrame([fit.goodness_of_fit()["statistic"] for fit in fits])
    np.testing.assert_allclose(z[["osius_rojek", "sum_of_squares"]].std(), 1, atol=0.2)


def test_sparse_patterns_are_shown_without_p():
    assert "have no p" in text(diagnostics.goodness_section(FIT))
    dense = lk.logistic("y ~ I(age > 45) + I(income > 40)", DATA)
    assert f"{dense.goodness_of_fit()['p'].iloc[0]:.4f}" in text(
        diagnostics.goodness_section(dense)
    )


def test_influence_names_rows_only_on_request():
    fit = lk.logistic("y ~ age", DATA.set_axis([f"person{i}" for i in DATA.index]))
    assert "person" not in text(diagnostics.influence_section(fit))
    assert fit.influence()["c"].idxmax() in text(diagnostics.influence_section(fit, rows=1))


def test_least_squares_on_grouped_rows_equals_that_on_trials():
    grouped = DATA.groupby(["ideology", "tv_news"], as_index=False)[["y", "n"]].sum()
    counted = DATA.groupby(["ideology", "tv_news", "y"], as_index=False)["n"].sum()
    single = lk.least_squares("y ~ ideology + tv_news", DATA, cov="HC0")
    for data, role in ((grouped, "trials"), (counted, "freq")):
        fit = lk.least_squares("y ~ ideology + tv_news", data, cov="HC0", **{role: "n"})
        np.testing.assert_allclose(fit.coefficients(), single.coefficients(), atol=1e-10)
        np.testing.assert_allclose(fit.r2(), single.r2())
        assert fit.to_dict()["n_outside"] == single.n_outside


def test_least_squares_with_a_far_and_an_aliased_column():
    plain = lk.least_squares("y ~ age", DATA)
    data = DATA.assign(stamp=DATA["age"] + 1.7e9)
    fit = lk.least_squares("y ~ stamp + age", data)
    assert fit.aliased == ["age"]
    np.testing.assert_allclose(fit.coefficients().iloc[1], plain.coefficients().iloc[1], rtol=1e-9)
    np.testing.assert_allclose(fit.predict(data), plain.predict(), rtol=1e-9)
    assert plain.r2()["tjur"] == pytest.approx(plain.r2()["ols"])


@pytest.mark.parametrize("formula", ["y ~ few + age", "y ~ few * age", "y ~ 0 + few + age"])
def test_walds_direct_tests_are_close_to_the_likelihood_ratios(formula):
    fit = lk.logistic(formula, DATA.assign(few=DATA["education"].cat.codes // 2))
    wald, lr = fit.linearity(test="wald"), fit.linearity()
    np.testing.assert_allclose(wald[["statistic", "df"]], lr[["statistic", "df"]], rtol=0.1)


def test_an_evaluation_plots():
    assert lk.evaluate(Y, P).plot("roc").axes


def test_results_print_without_needless_digits():
    large = lk.evaluate([300_000, 700_000], [0.3, 0.7], trials=[10**6, 10**6])
    assert repr(large.association()).split()[:2] == ["concordant", "490000000000"]
    assert repr(large.association()).split()[14:16] == ["c", "0.7"]
    assert repr(large.roc()).startswith("Roc(auc=0.7, se=0.000324, lower=0.6994,")
    assert len(repr(FIT.hosmer_lemeshow())) < 55
    assert large.calibration_curve()["n"].dtype == np.int64
    assert repr(lk.odds(0.75)) == "3.0"


def test_grouped_rows_that_are_left_out_are_set_against_rows(tmp_path):
    data = {"x": [1, 2, 3, 4, 5, None, None, None], "r": [10, 20, 35, 40, 55, 5, 5, 5]}
    fit = lk.logistic("r ~ x", data | {"m": [100] * 8}, trials="m")
    fit.save(tmp_path / "fit.json")
    for model in (fit, lk.load(tmp_path / "fit.json")):
        assert "37.5% of rows were left out" in str(model)
